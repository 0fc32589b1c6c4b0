// Passes each registration and invoke through the program's transforms.
import { messageOf, StackstepError } from "../../model/errors.ts";
import type { InvokeRequest, Registration } from "../../model/goal.ts";
import { isProviderType, packageOf } from "../../model/urn.ts";
import {
  deepEqual,
  isMarkedSecret,
  isObject,
  isOutputValue,
  isUnknown,
  mapValues,
  OUTPUT_VALUE,
  own,
  type Properties,
  SIGNATURE,
  type Value,
} from "../../model/values.ts";
import type { Ledger } from "../../plan/ledger.ts";
import type { Callback, InvokeTransformOptions, Transformed, TransformOptions } from "../../ports/callbacks.ts";
import { checkProperties, dependenciesOf } from "../goals.ts";
import type { Outcome } from "../outcome.ts";
import { restoreSecrets, withOutputDependencies } from "../providers/conversions.ts";
import type { Reporter } from "../reporter.ts";

export interface Needs {
  readonly ledger: Ledger;
  readonly outcome: Outcome;
  readonly reporter: Reporter;
}

type Transform<Kind> = (Callback & { readonly kind: Kind })["run"];
type ResourceTransform = Transform<"transform">;

const INVOKE_OPTIONS = ["provider", "version", "pluginDownloadURL"] as const;
const OPTIONS = [
  ...INVOKE_OPTIONS,
  ...(["additionalSecretOutputs", "aliases", "customTimeouts", "deleteBeforeReplace", "deletedWith"] as const),
  ...(["dependencies", "hideDiffs", "hooks", "ignoreChanges", "import", "protect", "providers"] as const),
  ...(["replaceOnChanges", "replaceWith", "replacementTrigger", "retainOnDelete"] as const),
];

/** With each key, so that an option which a transform left out overrides the one that it had. */
const pick = <T, K extends keyof T>(from: T, keys: readonly K[]) =>
  Object.fromEntries(keys.map((key) => [key, from[key]])) as Pick<T, K>;

/** The value as an output value, so that what it depends on goes wherever a transform moves it. */
function carrying(value: Value, dependencies: readonly string[] = []): Value {
  if (dependencies.length === 0 || isOutputValue(value)) return value;
  const inner = isMarkedSecret(value) ? (value.value as Value) : value;
  const known = !isUnknown(inner) && { value: inner };
  return { [SIGNATURE]: OUTPUT_VALUE, ...known, ...(isMarkedSecret(value) && { secret: true }), dependencies };
}

export class Transforms {
  readonly #run: Needs;
  readonly #stopped: Promise<unknown>;
  readonly #named = new Map<string, ResourceTransform>();
  readonly #ofStack: ResourceTransform[] = [];
  readonly #ofInvokes: Transform<"invoke-transform">[] = [];
  /** By URN: a resource's own transforms and then its ancestors'. */
  readonly #passedOn = new Map<string, readonly ResourceTransform[]>();
  /** By URN: those of a remote component, until its provider registers it. */
  readonly #awaited = new Map<string, readonly ResourceTransform[]>();

  constructor(run: Needs, stopped: Promise<unknown>) {
    this.#run = run;
    this.#stopped = stopped;
  }

  add(callback: Exclude<Callback, { readonly name: string }>): string {
    if (callback.kind === "invoke-transform") this.#ofInvokes.push(callback.run);
    else if (callback.kind === "stack-transform") this.#ofStack.push(callback.run);
    else {
      const name = `transform-${this.#named.size + 1}`;
      this.#named.set(name, callback.run);
      return name;
    }
    return "";
  }

  /** `inForce` are the explicit providers by package. Resolves to `undefined` if no transform applies. */
  async resource(
    request: Registration,
    urn: string,
    inForce: Registration["providers"],
  ): Promise<Registration | undefined> {
    const transforms = [...this.#inForce(request, urn), ...this.#ofStack];
    if (transforms.length === 0) return undefined;
    const { type, name, parent, custom = false } = request;
    const provider =
      request.provider ||
      ((custom && !isProviderType(type)) || request.remote ? own(inForce, packageOf(type)) : undefined);
    const given = checkProperties(request.inputs);
    const { dependencies, propertyDependencies } = dependenciesOf(request, given);
    // As in Pulumi, only a resource with transforms of its own has its dependencies shown in its values.
    const shown = Boolean(request.transforms?.length);
    const { inputs, options } = await this.#through<TransformOptions>(
      transforms.map((transform) => (parts) => transform({ type, name, parent, custom, ...parts })),
      shown ? mapValues(given, (value, key) => carrying(value, own(propertyDependencies, key))) : given,
      { ...pick(request, OPTIONS), provider },
    );

    const byProperty = mapValues(inputs, (value, key) =>
      withOutputDependencies(shown ? [] : own(propertyDependencies, key), value),
    );
    const all = [...(shown ? [] : dependencies), ...(options.dependencies ?? []), ...Object.values(byProperty).flat()];
    const links = { dependencies: [...new Set(all)], propertyDependencies: byProperty };
    return { ...request, ...pick(options, OPTIONS), ...links, inputs, transforms: undefined };
  }

  async invoke(request: InvokeRequest): Promise<InvokeRequest> {
    const { token } = request;
    const { inputs, options } = await this.#through<InvokeTransformOptions>(
      this.#ofInvokes.map((transform) => (parts) => transform({ token, ...parts })),
      checkProperties(request.args),
      pick(request, INVOKE_OPTIONS),
    );
    return { ...request, ...pick(options, INVOKE_OPTIONS), args: inputs };
  }

  #inForce({ transforms: names = [], parent = "", remote }: Registration, urn: string): readonly ResourceTransform[] {
    const itsOwn = this.#awaited.get(urn) ?? names.map((name) => this.#find(name));
    this.#awaited.delete(urn);
    if (remote && itsOwn.length > 0) this.#awaited.set(urn, itsOwn);
    // A parent that is left out of the run may go by its old URN.
    const inherited = this.#passedOn.get(this.#run.ledger.visits.get(parent)?.goal.state.urn ?? parent) ?? [];
    const all = itsOwn.length > 0 ? [...itsOwn, ...inherited] : inherited;
    if (all.length > 0) this.#passedOn.set(urn, all);
    return all;
  }

  #find(name: string): ResourceTransform {
    const found = this.#named.get(name);
    if (!found) throw new StackstepError("invalid-argument", `The transform ${name} has not been registered`);
    return found;
  }

  async #through<Options>(
    transforms: readonly ((parts: { inputs: Properties; options: Options }) => Promise<unknown>)[],
    inputs: Properties,
    options: Options,
  ): Promise<{ inputs: Properties; options: Options }> {
    const { outcome, reporter } = this.#run;
    let parts = { inputs, options };
    for (const transform of transforms) {
      reporter.redactor.learn([parts.inputs, (parts.options as TransformOptions).replacementTrigger]);
      try {
        const result = (await Promise.race([transform(parts), this.#stopped])) as Transformed<Options> | undefined;
        outcome.throwIfStopped();
        if (!isObject(result ?? {}) || !isObject(result?.options ?? {}))
          throw new Error("it must give its inputs and options, or nothing");
        const next = checkProperties(result?.inputs ?? parts.inputs);
        // A transform sees secrets open, and may copy one or drop its mark.
        const marked = deepEqual(next, parts.inputs) ? next : restoreSecrets(next, parts.inputs, reporter.redactor);
        parts = { inputs: marked, options: result?.options ?? parts.options };
      } catch (error) {
        outcome.throwIfStopped();
        throw new StackstepError("program-failed", reporter.text(`A transform failed: ${messageOf(error)}`));
      }
    }
    return parts;
  }
}
