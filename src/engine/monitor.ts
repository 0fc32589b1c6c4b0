// The resource monitor: what a program, or a provider constructing a component, talks to.
import { lacksHash, withAssetHashes } from "../model/assets.ts";
import { StackstepError } from "../model/errors.ts";
import type {
  Accepts,
  CallRequest,
  CallResult,
  InvokeRequest,
  ReadRequest,
  Registered,
  Registration,
} from "../model/goal.ts";
import { isProviderType, packageOf, providerReference, STACK_TYPE, typeOf } from "../model/urn.ts";
import {
  contains,
  containsUnknown,
  isOrdinary,
  isResourceReference,
  isUnknown,
  mapValues,
  own,
  type Properties,
  UNKNOWN,
  type Value,
} from "../model/values.ts";
import type { Visit } from "../plan/ledger.ts";
import type { Goal } from "../plan/steps.ts";
import type { Monitor, RunInfo } from "../ports/program.ts";
import { forEachLink, type Linked } from "../state/links.ts";
import type { Registrar } from "./deployer.ts";
import { checkProperties, checkToken, dependenciesOf, goalOf, readGoalOf, urnOf, withInherited } from "./goals.ts";
import { stoppedError } from "./outcome.ts";
import { ProviderChooser } from "./provider-choice.ts";
import { downgrade, STORED, withOutputDependencies, withoutUnknowns } from "./providers/conversions.ts";
import { withPlugin } from "./providers/plugin-inputs.ts";
import type { Run } from "./run.ts";
import { loadHooks } from "./step-runner.ts";
import { trackUnmade } from "./unmade.ts";

const FEATURES = [
  "secrets",
  "resourceReferences",
  "outputValues",
  "aliasSpecs",
  "deletedWith",
  "replaceWith",
  "replacementTrigger",
  "invokeDependsOn",
  "invokeParent",
  "parameterization",
  "transforms",
  "invokeTransforms",
  "resourceHooks",
  "errorHooks",
];

export type MonitorNeeds = Pick<Run, "info" | "ledger" | "providers" | "outcome" | "reporter" | "program">;

/** These wait for the end of the run, when it is known whether they are complete. */
export type RootOutputs = { readonly urn: string; readonly outputs: Properties };

export function openMonitor(run: MonitorNeeds, registrar: Registrar) {
  const { info, ledger, outcome } = run;
  const { redactor } = run.reporter;
  const chooser = new ProviderChooser(run, (goal) =>
    closed ? loadHooks().then((hooks) => hooks.providerForHooks(run, goal)) : registrar.deploy(goal),
  );
  const stateOf = (urn: Value | undefined) => ledger.visits.get(urn as string)?.goal.state;
  const unmade = trackUnmade(stateOf);
  const serving = new Set<Promise<unknown>>();
  let rootOutputs: RootOutputs | undefined;
  let complained = false;
  let closed = false;

  const callbacks = () =>
    (run.program.callbacks ??= import("./on-demand/callbacks.ts").then(({ Callbacks }) => new Callbacks(run)));

  /** `forHooks` is served for as long as the program stays for its hooks. */
  async function serve<T>(work: () => Promise<T>, forHooks?: unknown): Promise<T> {
    if ((closed && !forHooks) || outcome.stopped) throw stoppedError();
    const call = work();
    serving.add(call);
    try {
      return await call;
    } finally {
      serving.delete(call);
    }
  }

  const abandoners = new Set<(error: Error) => void>();
  outcome.signal.addEventListener("abort", () => {
    for (const abandon of abandoners) abandon(stoppedError());
  });

  /** A plugin may never answer once the monitor refuses its calls. The steps that it began are waited for anyway. */
  function untilStopped<T>(call: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      outcome.throwIfStopped();
      abandoners.add(reject);
      call()
        .then(resolve, reject)
        .finally(() => abandoners.delete(reject));
    });
  }

  /** A fault in a declaration fails the run, whatever the program does with the rejection. */
  function declare(
    request: Registration | ReadRequest,
    strict: boolean,
    work: (urn: string) => Promise<Registered>,
  ): Promise<Registered> {
    return serve(async () => {
      let urn: string | undefined;
      try {
        urn = urnOf(info, request, strict);
        return await unmade.watch(request.parent, work(urn));
      } catch (error) {
        const located =
          error instanceof StackstepError && !error.range
            ? new StackstepError(error.code, error.message, { urn: error.urn, range: request.source?.range })
            : error;
        outcome.reportError(located, "provider-failed", urn, urn ?? `The resource ${JSON.stringify(request.name)}`);
        throw outcome.stop();
      }
    });
  }

  async function register(declared: Registration, urn: string): Promise<Registered> {
    const lent = (declared.transforms?.length || run.program.callbacks) && (await callbacks());
    const transformed = lent && (await lent.transforms.resource(declared, urn, chooser.providersFor(declared)));
    const request = transformed || declared;
    const given = checkProperties(request.inputs);
    let inputs = lacksHashes(given) ? await withAssetHashes(given) : given;
    const providers = chooser.providersFor(request);
    const isProvider = isProviderType(request.type);
    if (isProvider) inputs = withPlugin(inputs, chooser.pluginFor(request.type, request));
    const needsProvider = request.remote || (request.custom && !isProvider);
    // A transform has seen the provider in force, and may have taken it away.
    const [inForce, parent] = [transformed ? undefined : providers, stateOf(request.parent)];
    const provider = needsProvider ? await chooser.choose(request.type, request, inForce, parent) : undefined;
    if (request.remote)
      return construct({ ...request, inputs, providers, ...dependenciesOf(request, inputs) }, provider as string);

    const registered = await deploy(goalOf(request, urn, inputs, provider), request);
    chooser.passOn(registered.urn, providers);
    return registered;
  }

  async function deploy(goal: Goal, request: Registration): Promise<Registered> {
    checkLinks(goal.state);
    const visit = await registrar.deploy(goal);
    if (visit.failed && request.supportsResultReporting === false)
      throw new StackstepError("provider-failed", "The resource failed");
    return answer(info, visit, request);
  }

  /** A link to nothing would leave a snapshot that no later run accepts. */
  function checkLinks(state: Linked): void {
    forEachLink(state, (link, kind) => {
      const visit = ledger.visits.get(link);
      const known =
        kind === "provider"
          ? run.providers.has(state.provider as string) || visit?.failed || visit?.fate === "skipped-create"
          : visit;
      if (!known && kind !== "parent")
        throw new StackstepError("invalid-program", `It needs ${link}, which has not been registered`);
    });
  }

  async function construct(request: Registration, provider: string): Promise<Registered> {
    if (containsUnknown(run.providers.stateOf(provider)?.inputs)) {
      // The provider cannot be asked yet, so the component is empty and its outputs are unknown.
      const empty = { ...request, remote: false, custom: false, inputs: {}, propertyDependencies: {} };
      return { ...(await monitor.registerResource(empty)), settled: false };
    }
    const session = await run.providers.session(provider);
    const result = await untilStopped(() => session.construct(request, monitor, info));
    const propertyDependencies = outputDependencies(result);
    return { urn: result.urn, id: "", outputs: shownTo(request, result.outputs), settled: true, propertyDependencies };
  }

  async function sessionFor(request: InvokeRequest | CallRequest) {
    checkToken(request.token);
    redactor.learn(checkProperties(request.args));
    return run.providers.session(await chooser.choose(request.token, request));
  }

  /** A provider serves its own methods. Another resource's go to its provider, unless the call names one. */
  function providerOf({ provider, args }: CallRequest): string | undefined {
    const self = args?.__self__;
    if (!isResourceReference(self)) return provider;
    return isProviderType(typeOf(self.urn))
      ? providerReference(self.urn, String(self.id || UNKNOWN))
      : provider || stateOf(self.urn)?.provider;
  }

  const monitor: Monitor = {
    supportsFeature: async (id) => FEATURES.includes(id),
    registerPackage: async (plugin) => chooser.registerPackage(plugin),
    registerResource: (request) =>
      declare(request, Boolean(request.custom || request.remote), (urn) =>
        register(withInherited(request, stateOf(request.parent)), urn),
      ),

    readResource: (request) =>
      declare(request, true, async (urn) => {
        if (isProviderType(request.type)) throw new StackstepError("invalid-program", "A provider cannot be read");
        const providers = chooser.providersFor(request);
        const goal = readGoalOf(request, urn, await chooser.choose(request.type, request, providers));
        return deploy(goal, request);
      }),

    registerResourceOutputs: (urn, given) =>
      serve(async () => {
        try {
          const checked = downgrade(checkProperties(given), STORED);
          const outputs = lacksHashes(checked) ? await withAssetHashes(checked) : checked;
          if (typeOf(urn) === STACK_TYPE) rootOutputs = { urn, outputs };
          else await registrar.setOutputs(urn, outputs, false);
        } catch (error) {
          outcome.reportError(error, "invalid-program", urn);
          throw outcome.stop();
        }
      }),

    invoke: ({ parent, dependsOn = [], ...asked }) =>
      serve(async () => {
        checkToken(asked.token);
        const inForce = stateOf(parent)?.custom ? undefined : chooser.inheritedFrom(parent);
        const given = { ...asked, provider: asked.provider || own(inForce, packageOf(asked.token)) };
        const request = run.program.callbacks ? await (await callbacks()).transforms.invoke(given) : given;
        const session = await sessionFor(request);
        const args = downgrade(request.args ?? {}, STORED);
        if (containsUnknown(args) || (await unmade.isAmong(dependsOn))) return { outputs: {}, unknown: true };
        const result = await session.invoke(request.token, args, info.preview);
        redactor.learn(result.outputs);
        return { ...result, outputs: shownTo(request, result.outputs) };
      }, run.program.release),

    call: (request) =>
      serve(async () => {
        const { token, args = {} } = request;
        const session = await sessionFor({ ...request, provider: providerOf(request) });
        const argDependencies = mapValues(args, (value, key) =>
          withOutputDependencies(own(request.argDependencies, key), value),
        );
        const result = await untilStopped(() => session.call({ token, args, argDependencies }, monitor, info));
        redactor.learn(result.outputs);
        return { ...result, outputs: shownTo(request, result.outputs), outputDependencies: outputDependencies(result) };
      }),

    registerCallback: (callback) =>
      serve(async () => {
        try {
          return (await callbacks()).add(callback);
        } catch (error) {
          outcome.reportError(error, "invalid-program");
          throw outcome.stop();
        }
      }),

    log(diagnostic) {
      complained ||= diagnostic.severity === "error";
      outcome.report(diagnostic);
      if (closed && complained) outcome.stop();
    },
  };

  return {
    monitor,
    /** Refuses later calls, and stops the run if the program logged an error. */
    close() {
      closed = true;
      if (complained) outcome.stop();
      return rootOutputs;
    },
    /** Resolves once no call is being served. */
    async idle() {
      while (serving.size > 0) await Promise.allSettled(serving);
    },
  };
}

const lacksHashes = (properties: Properties) => !isOrdinary(properties) && contains(properties, lacksHash);

const outputDependencies = ({ outputs, outputDependencies }: Pick<CallResult, "outputs" | "outputDependencies">) =>
  mapValues(outputs, (value, key) => withOutputDependencies(own(outputDependencies, key), value));

function shownTo({ acceptSecrets = true, acceptResources = true }: Accepts, outputs: Properties): Properties {
  return downgrade(outputs, { acceptSecrets, acceptResources });
}

function answer(info: RunInfo, visit: Visit, request: Registration): Registered {
  const { result, goal, fate } = visit;
  const { urn, id = "", custom } = result ?? goal.state;
  const failed =
    fate === "skipped" ? "skipped" : visit.failed ? "failed" : fate === "skipped-create" ? "not-targeted" : undefined;
  let outputs = custom && result ? shownTo(request, result.outputs) : {};
  if (request.supportsPartialValues === false) outputs = withoutUnknowns(outputs);
  const unchanged = fate === "same" || fate === "untargeted" || visit.imported === true;
  const settled = !failed && (!info.preview || unchanged || (goal.state.external === true && !isUnknown(id)));
  return { urn, id: isUnknown(id) ? "" : id, outputs, settled, failed };
}
