// A configured provider as the engine uses it: values suit what it understands, and unknown configuration asks nothing.
import { hasCode, StackstepError } from "../../model/errors.ts";
import type { CallResult, InvokeResult, Registration } from "../../model/goal.ts";
import type { ResourceState } from "../../model/resource.ts";
import {
  containsSecret,
  containsUnknown,
  mapChildren,
  mapValues,
  type Properties,
  secret,
} from "../../model/values.ts";
import type { Monitor, RunInfo } from "../../ports/program.ts";
import {
  type Capabilities,
  type CheckRequest,
  type CheckResult,
  type CloudObject,
  type ConstructResult,
  type DiffResult,
  InitFailedError,
  type Provider,
  type ProviderCallRequest,
  type ReadObjectRequest,
} from "../../ports/provider.ts";
import { type Redactor, sweep } from "../../secrets/redactor.ts";
import type { Naming } from "../naming.ts";
import { valueFault } from "../value-fault.ts";
import { answeredDiff, answeredProperties, malformed } from "./answers.ts";
import { downgrade, restoreSecrets, withOldMarks, withoutUnknowns } from "./conversions.ts";

/** What a changing call or a read left behind. With `initErrors` the object exists and is unhealthy. */
export interface Made extends CloudObject {
  readonly initErrors?: readonly string[] | undefined;
}

const UNKNOWN_CONFIG =
  "The provider's configuration is not known yet, so this preview may not show what the update will do";

export class ProviderSession {
  readonly #provider: Provider;
  /** Absent while the configuration is unknown. */
  readonly #accepts: Capabilities | undefined;
  /** Learns all that is sent and received, since the provider may quote it at any time. */
  readonly #redactor: Redactor;

  constructor(provider: Provider, accepts: Capabilities | undefined, redactor: Redactor) {
    this.#redactor = redactor;
    this.#provider = provider;
    this.#accepts = accepts;
  }

  async check(request: CheckRequest, naming?: Naming): Promise<CheckResult & { skipped?: boolean }> {
    if (!this.#accepts) return { inputs: request.news, skipped: true };
    const autonaming = naming?.autonaming(request.urn, request.randomSeed, this.#accepts.supportsAutonaming);
    const result = await this.#provider.check({
      ...request,
      ...(autonaming && { autonaming }),
      olds: this.#send(request.olds),
      news: this.#send(request.news),
    });
    if (!result) throw malformed("Check", "it is empty");
    return { failures: result.failures, inputs: this.#receive("Check", result.inputs, request.news, [request.olds]) };
  }

  /** A string says why there is no diff. */
  async diff(resource: ResourceState, old: ResourceState, news: Properties): Promise<DiffResult | string> {
    if (!this.#accepts) return UNKNOWN_CONFIG;
    try {
      return answeredDiff(await this.#provider.diff(this.#change(resource, old, news)));
    } catch (error) {
      if (hasCode(error, "diff-unavailable")) return error.message;
      if (hasCode(error, "unimplemented")) return { changes: "unknown" };
      throw error;
    }
  }

  nameOperation(random: string, { inputs, additionalSecretOutputs }: ResourceState): Promise<string> | undefined {
    return this.#provider.nameOperation?.(random, { inputs: this.#send(inputs), additionalSecretOutputs });
  }

  /** A preview has no operation ID. */
  async create(resource: ResourceState, operationId: string): Promise<Made> {
    const preview = !operationId;
    if (preview && !this.#accepts?.supportsPreview) return { id: "", outputs: this.#accepts ? resource.inputs : {} };
    const request = { urn: resource.urn, inputs: this.#send(resource.inputs), preview, operationId };
    const made = await orUnhealthy(
      this.#provider.create({ ...request, timeout: resource.customTimeouts?.create ?? 0 }),
    );
    if (!preview && (typeof made?.id !== "string" || !made.id || containsUnknown(made.id))) {
      const cause = made?.initErrors?.join("; ") ?? "The provider's answer to Create has no ID";
      throw new StackstepError("outcome-unknown", `${cause}, so it is not known whether an object was made`);
    }
    return this.#made("Create", { ...made, id: made?.id ?? "" }, resource.inputs, preview);
  }

  async update(resource: ResourceState, old: ResourceState, operationId: string): Promise<Made> {
    const preview = !operationId;
    const id = old.id ?? "";
    if (preview && !this.#accepts?.supportsPreview) return { id, outputs: this.#accepts ? resource.inputs : {} };
    const request = { ...this.#change(resource, old, resource.inputs), preview, operationId };
    const made = await orUnhealthy(
      this.#provider.update({ ...request, timeout: resource.customTimeouts?.update ?? 0 }),
    );
    const result = this.#made("Update", { ...made, id }, resource.inputs, preview, [old.inputs, old.outputs]);
    // Whether an output that has an input of its name is still secret is for that input to say.
    const generated = Object.entries(old.outputs).filter(([key]) => !Object.hasOwn(resource.inputs, key));
    return { ...result, outputs: withOldMarks(result.outputs, Object.fromEntries(generated), true) };
  }

  delete(old: ResourceState, operationId: string): Promise<void> {
    const request = { urn: old.urn, id: old.id ?? "", operationId, timeout: old.customTimeouts?.delete ?? 0 };
    return this.#provider.delete({
      ...request,
      oldInputs: this.#send(old.inputs),
      oldOutputs: this.#send(old.outputs),
    });
  }

  async read({ urn, id, inputs, outputs, timeout }: ReadObjectRequest): Promise<Made | undefined> {
    if (!this.#accepts) return { id, inputs: {}, outputs: {} };
    const request = { urn, id, inputs: inputs && this.#send(inputs), outputs: outputs && this.#send(outputs) };
    const found = await orUnhealthy(this.#provider.read(timeout ? { ...request, timeout } : request));
    if (!found) return undefined;
    if (containsUnknown(found.outputs) && !containsUnknown(inputs)) throw malformed("Read", "an output is unknown");
    return {
      id: found.id || id,
      initErrors: found.initErrors,
      refreshBeforeUpdate: found.refreshBeforeUpdate,
      inputs: found.inputs && this.#receive("Read", found.inputs, inputs, [outputs]),
      outputs: withOldMarks(this.#receive("Read", found.outputs, inputs, [outputs]), outputs),
    };
  }

  async invoke(token: string, args: Properties, preview: boolean): Promise<InvokeResult> {
    if (!this.#accepts) return { outputs: {}, unknown: true };
    if (!this.#provider.invoke) throw unimplemented("functions");
    const result = await this.#provider.invoke({ token, args: this.#send(args), preview });
    return { ...result, outputs: this.#computed("Invoke", result?.outputs, args) };
  }

  async call(request: ProviderCallRequest, monitor: Monitor, run: RunInfo): Promise<CallResult> {
    if (!this.#accepts) return { outputs: {}, unknown: true };
    if (!this.#provider.call) throw unimplemented("methods");
    const args = downgrade(request.args, { ...this.#accepts, acceptSecrets: true, acceptResources: true });
    const result = await this.#provider.call({ ...request, args }, this.#guarded(monitor, args), run);
    return { ...result, outputs: this.#computed("Call", result?.outputs, args) };
  }

  async construct(request: Registration, monitor: Monitor, run: RunInfo): Promise<ConstructResult> {
    if (!this.#accepts)
      throw new StackstepError(
        "provider-failed",
        "A component cannot be constructed while its provider's configuration is unknown",
      );
    if (!this.#provider.construct) throw unimplemented("components");
    if (!this.#accepts.acceptSecrets)
      throw new StackstepError("provider-failed", "A provider that constructs components must accept secrets");
    const result = await this.#provider.construct(
      { ...request, inputs: downgrade(request.inputs ?? {}, this.#accepts) },
      this.#guarded(monitor, request.inputs ?? {}, request.type),
      run,
    );
    if (!result?.urn) throw malformed("Construct", "it has no URN");
    return { ...result, outputs: this.#receive("Construct", result.outputs, request.inputs) };
  }

  #change({ urn, ignoreChanges = [] }: ResourceState, old: ResourceState, news: Properties) {
    const olds = { oldInputs: this.#send(old.inputs), oldOutputs: this.#send(old.outputs) };
    return { urn, id: old.id ?? "", ...olds, news: this.#send(news), ignoreChanges };
  }

  /** The object exists whatever is wrong with its outputs, so a fault in them makes it unhealthy and does not lose it. */
  #made(
    method: string,
    made: Partial<Made> & { id: string },
    inputs: Properties,
    preview: boolean,
    earlier?: readonly Properties[],
  ): Made {
    const { id, initErrors, refreshBeforeUpdate } = made;
    try {
      const outputs = this.#receive(method, made.outputs, inputs, earlier);
      const unknown = preview ? [] : Object.keys(outputs).filter((key) => containsUnknown(outputs[key]));
      if (unknown.length === 0) return { id, outputs, initErrors, refreshBeforeUpdate };
      const { message } = malformed(method, `${unknown.join(", ")} is unknown`);
      return { id, outputs: withoutUnknowns(outputs), initErrors: [message] };
    } catch (error) {
      return { id, outputs: {}, initErrors: [(error as Error).message] };
    }
  }

  #send(properties: Properties): Properties {
    this.#redactor.learn(properties);
    const accepts = this.#accepts ?? {};
    return accepts.acceptSecrets && accepts.acceptResources ? properties : downgrade(properties, accepts);
  }

  #receive(
    method: string,
    answer: unknown,
    sent: Properties | undefined,
    earlier?: readonly (Properties | undefined)[],
  ) {
    const properties = restoreSecrets(answeredProperties(method, answer), sent, this.#redactor, earlier);
    this.#redactor.learn(properties);
    return properties;
  }

  /** A provider that takes no secrets cannot say which of a function's results come from one, so all of them may. */
  #computed(method: string, answer: unknown, args: Properties): Properties {
    const outputs = this.#receive(method, answer, args);
    return !this.#accepts?.acceptSecrets && containsSecret(args) ? mapValues(outputs, secret) : outputs;
  }

  /** What a provider registers while it serves a call comes back from it too. `type` is that of the component itself. */
  #guarded(monitor: Monitor, sent: Properties, type?: string): Monitor {
    this.#redactor.learn(sent);
    const finds = this.#redactor.finder([sent], sent);
    if (!finds) return monitor;
    // What is malformed is left for the monitor to refuse.
    const marked = <T extends Properties | undefined>(given: T): T =>
      given && !valueFault(given) ? mapChildren(given, (value) => sweep(value, finds, secret)) : given;
    const declared = <T extends Pick<Registration, "type" | "inputs">>(request: T): T => {
      const inputs = marked(request.inputs);
      return { ...request, inputs: inputs && request.type === type ? withOldMarks(inputs, sent) : inputs };
    };
    return {
      ...monitor,
      registerResource: (request) => monitor.registerResource(declared(request)),
      readResource: (request) => monitor.readResource(declared(request)),
      registerResourceOutputs: (urn, outputs) => monitor.registerResourceOutputs(urn, marked(outputs)),
      invoke: (request) => monitor.invoke({ ...request, args: marked(request.args) }),
      call: (request) => monitor.call({ ...request, args: marked(request.args) }),
    };
  }
}

const unimplemented = (what: string) => new StackstepError("unimplemented", `The provider has no ${what}`);

async function orUnhealthy<T>(call: Promise<T>): Promise<(T & Partial<Made>) | Made | undefined> {
  try {
    return (await call) as (T & Partial<Made>) | undefined;
  } catch (error) {
    if (!(error instanceof InitFailedError)) throw error;
    return {
      ...error.object,
      initErrors: error.reasons.length > 0 ? error.reasons : ["The object did not become healthy"],
    };
  }
}
