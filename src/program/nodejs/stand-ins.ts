// Under simulation, an SDK's program gets answers that hold all that its code reads.
import type { InvokeRequest, InvokeResult, ReadRequest, Registered, Registration } from "../../model/goal.ts";
import { packageOf } from "../../model/urn.ts";
import { blind, isPlainObject, own, type Properties, secret, setOwn, UNKNOWN } from "../../model/values.ts";
import type { Monitor } from "../../ports/program.ts";
import { memberName } from "../../providers/schema/tokens.ts";
import { digest } from "../../providers/simulation/digest.ts";
import { STAND_IN_FEATURE, standIn } from "../../providers/simulation/plausible.ts";
import { placeholderAt } from "./placeholders.ts";
import { fieldsOf, filler } from "./reads/fill.ts";
import { NAMES, type Usage, type Usages } from "./reads/graph.ts";
import { CHART_OBJECT, COMPLETE } from "./sdk-patches.ts";

const STACK_REFERENCE = "pulumi:pulumi:StackReference";
/** The SDK has these apart from a resource's outputs. */
const NOT_OUTPUTS = ["id", "urn"];
const MAX_FIELDS = 500;

type Answering = Pick<Monitor, "registerResource" | "readResource" | "invoke" | "call">;

/** The calls of `monitor` whose answers a program reads. */
export function withReads(monitor: Monitor, usages: Usages, placeholders: boolean): Answering {
  const fields = usages.all(NAMES.field).slice(0, MAX_FIELDS);
  const open = new Map<string, boolean>();

  /** Under a schema that the user gave, an output that is absent is meant to be. */
  async function mayAdd(token: string): Promise<boolean> {
    const name = packageOf(token);
    if (!open.has(name)) open.set(name, await monitor.supportsFeature(STAND_IN_FEATURE + name));
    return open.get(name) === true;
  }

  async function completed(token: string, owner: string, given: Properties, read: readonly [string, Usage][]) {
    const adds = await mayAdd(token);
    const outputs = { ...given };
    const fill = filler((path, shape) => standIn(token, owner, path, shape));
    for (const [key, usage] of read) {
      if (!adds && own(given, key) === undefined) continue;
      const value = fill(own(given, key), usage, [key]);
      if (value !== undefined) setOwn(outputs, key, value);
    }
    return outputs;
  }

  /** A stack with no outputs is what stands in for a missing one. */
  function ofStack({ outputs }: Registered): Properties {
    if (!placeholders || !isPlainObject(outputs.outputs) || Object.keys(outputs.outputs).length > 0) return outputs;
    const fill = filler(placeholderAt);
    const madeUp = usages
      .all(NAMES.stackOutput)
      .map((name) => [name, fill(undefined, usages.of(NAMES.stackOutput(name)), [name]) ?? null]);
    return { ...outputs, outputs: Object.fromEntries(madeUp) };
  }

  async function ofResource(request: Registration | ReadRequest, answer: Registered, owner: string | undefined) {
    const { type, inputs = {}, additionalSecretOutputs: secrets = [] } = request;
    if (type === STACK_REFERENCE) return { ...answer, outputs: ofStack(answer) };
    if (!owner || owner === UNKNOWN || answer.failed || type.startsWith("pulumi:")) return answer;
    const usage = usages.of(NAMES.result(memberName(type)));
    const read = new Map(
      fieldsOf(usage)
        .slice(0, MAX_FIELDS)
        .map((key) => [key, usage.part(key)]),
    );
    const isEcho = Object.keys(answer.outputs).every((key) => key === "name" || Object.hasOwn(inputs, key));
    // A resource may reach its reader by ways that were not followed. Its SDK takes only the outputs that it declares.
    if (isEcho) {
      for (const key of fields)
        if (!read.has(key) && !Object.hasOwn(answer.outputs, key)) read.set(key, usages.of(NAMES.field(key)));
    }
    for (const key of NOT_OUTPUTS) read.delete(key);
    const outputs = await completed(type, owner, answer.outputs, [...read]);
    for (const key of secrets) {
      const added = Object.hasOwn(answer.outputs, key) ? undefined : own(outputs, key);
      if (added !== undefined) setOwn(outputs, key, secret(added));
    }
    // What a schema leaves out of a planned update may be yet to come.
    return { ...answer, outputs: isEcho ? { ...outputs, [COMPLETE]: true } : outputs };
  }

  async function ofFunction<T extends InvokeResult>({ token, args = {} }: InvokeRequest, answer: T): Promise<T> {
    if (answer.unknown || answer.failures?.length || token.startsWith("pulumi:")) return answer;
    const name = token.replace(/.*[:/]/, "");
    const usage = usages.of(NAMES.result(name), NAMES.result(`${name}Output`));
    const read = fieldsOf(usage)
      .slice(0, MAX_FIELDS)
      .map((key): [string, Usage] => [key, usage.part(key)]);
    return { ...answer, outputs: await completed(token, digest(JSON.stringify(blind(args))), answer.outputs, read) };
  }

  return {
    async registerResource(request) {
      const answer = await monitor.registerResource(request);
      return ofResource(request, answer, request.remote ? answer.urn : answer.id);
    },
    readResource: async (request) => ofResource(request, await monitor.readResource(request), request.id),
    invoke: async (request) =>
      ofFunction(
        request,
        request.token === CHART_OBJECT ? { outputs: request.args ?? {} } : await monitor.invoke(request),
      ),
    call: async (request) => ofFunction(request, await monitor.call(request)),
  };
}
