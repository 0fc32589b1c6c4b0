// Lends a function program's transforms and hooks to the engine, and shows them values as the program knows them.
import { StackstepError } from "../../model/errors.ts";
import {
  contains,
  deepEqual,
  isArray,
  isObject,
  isOutputValue,
  isSecret,
  isUnknown,
  mapChildren,
  mapValues,
  OUTPUT_VALUE,
  own,
  type Properties,
  SIGNATURE,
  secret,
  UNKNOWN,
  type Value,
} from "../../model/values.ts";
import type { Callback, ErrorHookRequest, HookRequest } from "../../ports/callbacks.ts";
import type { CallbackContext } from "./callback-types.ts";
import type { Transform } from "./option-types.ts";
import { describe } from "./options.ts";
import { OutputCell, resolveDeep } from "./output.ts";
import type { Run } from "./run.ts";
import { fromInvokeOptions, fromOptions, toInvokeOptions, toOptions } from "./transform-options.ts";
import { fromWire, serialize } from "./wire.ts";
import { Work } from "./work.ts";

/** Resolves to the name by which a registration refers to it. */
function lend(run: Run, callback: Callback, given: unknown): Promise<string> {
  if (typeof given !== "function")
    throw new StackstepError("invalid-program", "A transform or a hook must be a function");
  if (!run.monitor.registerCallback)
    throw new StackstepError("unsupported", "The monitor has no registerCallback, which transforms and hooks need");
  run.orders ??= new Map();
  const lent = run.monitor.registerCallback(callback);
  run.work.track(lent);
  return lent;
}

function withoutOutputValues(value: Value): Value {
  if (!isOutputValue(value)) return mapChildren(value, withoutOutputValues);
  const inner = value.value === undefined ? UNKNOWN : withoutOutputValues(value.value);
  return value.secret ? secret(inner) : inner;
}

/** A copy, with an output in the place of each secret and unknown. Their failures belong to the call, not the run. */
function shown(value: Value, work = new Work()): unknown {
  if (isSecret(value) || isUnknown(value)) return new OutputCell(Promise.resolve(fromWire(value, new Set())), work);
  if (isArray(value)) return value.map((item) => shown(item, work));
  return isObject(value) ? mapValues(value, (field) => shown(field, work)) : value;
}

const shownFields = (properties: Properties) => shown(withoutOutputValues(properties)) as Record<string, unknown>;

function dependenciesIn(value: Value | undefined): string[] {
  const found: string[] = [];
  contains(value, (inner) => {
    if (isOutputValue(inner) && isArray(inner.dependencies))
      for (const urn of inner.dependencies) found.push(String(urn));
    return false;
  });
  return found;
}

/** A property goes on depending on what it did, since a plain value that a transform derives from it cannot say so. */
async function changedInputs(given: unknown, olds: Properties, owner: string, order: number): Promise<Properties> {
  const { values, dependencies: used } = await serialize(given, owner, order);
  return mapValues(values, (value, key) => {
    const old = own(olds, key);
    const added = own(used, key) ?? [];
    if (old !== undefined && added.length === 0 && deepEqual(value, withoutOutputValues(old))) return old;
    const dependencies = [...new Set([...dependenciesIn(old), ...added])];
    if (dependencies.length === 0) return value;
    const inner = isSecret(value) ? value.value : value;
    const known = !isUnknown(inner) && { value: inner };
    return { [SIGNATURE]: OUTPUT_VALUE, ...known, ...(isSecret(value) && { secret: true }), dependencies };
  });
}

/** A misnamed part, such as the `opts` of Pulumi's SDK, or a new name must not pass for no change. */
async function changesOf<Given extends object, Result>(transform: (given: Given) => Result, given: Given) {
  const kept = new Map(Object.entries(given));
  const result = await transform(given);
  if (!result) return undefined;
  const isPlain = typeof result === "object" && Object.getPrototypeOf(result) === Object.prototype;
  const [stray] = Object.entries(isPlain ? result : {}).filter(
    ([key, value]) => key !== "inputs" && key !== "options" && value !== kept.get(key),
  );
  if (isPlain && !stray) return result;
  throw new Error(`it must give inputs, options, both or nothing${stray ? `, and not "${stray[0]}"` : ""}`);
}

export function lendTransform(run: Run, transform: Transform, kind: "transform" | "stack-transform"): Promise<string> {
  const lentAt = run.declared;
  const callback: Callback = {
    kind,
    async run({ type, name, custom, parent, inputs, options: before }) {
      const owner = describe({ type, name });
      // To depend on a component is to depend on what was declared in it earlier, and so never on oneself.
      const order = run.orders?.get(owner) ?? lentAt;
      const options = fromOptions(run, before, parent);
      const result = await changesOf(transform, { type, name, custom, inputs: shownFields(inputs), options });
      return {
        inputs: result?.inputs && (await changedInputs(result.inputs, inputs, owner, order)),
        options: result?.options && (await toOptions(result.options, options, before, owner, order)),
      };
    },
  };
  return lend(run, callback, transform);
}

function argumentsOf<T extends HookRequest>(request: T) {
  const { newInputs, oldInputs, newOutputs, oldOutputs } = request;
  const values = mapValues({ newInputs, oldInputs, newOutputs, oldOutputs }, (given) => given && shownFields(given));
  return { ...structuredClone(request), ...values };
}

export function callbackContext(run: Run): CallbackContext {
  return {
    transform: (transform) => void lendTransform(run, transform, "stack-transform"),

    invokeTransform(transform) {
      const callback: Callback = {
        kind: "invoke-transform",
        async run({ token, inputs, options }) {
          const result = await changesOf(transform, {
            token,
            inputs: shownFields(inputs),
            options: fromInvokeOptions(run, options),
          });
          return {
            inputs: result?.inputs && (await serialize(result.inputs, token, 0)).values,
            options: result?.options && (await toInvokeOptions(result.options, token)),
          };
        },
      };
      lend(run, callback, transform);
    },

    hook(name, hook, { onDryRun, ignoreErrors } = {}) {
      const call = async (request: HookRequest) => void (await resolveDeep(await hook(argumentsOf(request))));
      lend(run, { kind: "hook", name, onDryRun, ignoreErrors, run: call }, hook);
      return { name };
    },

    errorHook(name, hook) {
      const call = async (request: ErrorHookRequest) =>
        (await resolveDeep(await hook(argumentsOf(request)))).value === true;
      lend(run, { kind: "error-hook", name, run: call }, hook);
      return { name };
    },
  };
}
