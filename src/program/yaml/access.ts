// Follows a path into a value, through secrets, unknowns and resources.
import type { PropertyPath } from "../../model/paths.ts";
import {
  isArray,
  isObject,
  isResourceReference,
  isSecret,
  isUnknown,
  own,
  RESOURCE_REFERENCE,
  SIGNATURE,
  secret,
  UNKNOWN,
  type Value,
} from "../../model/values.ts";
import { derive, type Evaluated, type Frame, fail, once, type Resource, type Run } from "./frame.ts";
import type { Span } from "./problems.ts";

export function kindOfValue(value: Value): string {
  if (value === null) return "null";
  if (isResourceReference(value)) return "a resource";
  return isArray(value) ? "a list" : isObject(value) ? "a map" : `a ${typeof value}`;
}

export function referenceTo({ urn, id, members = [] }: Resource): Evaluated {
  const value = { [SIGNATURE]: RESOURCE_REFERENCE, urn, ...(id !== undefined && { id }) };
  return { value, reads: [urn, ...members].map((urn) => ({ urn, output: "id" })) };
}

/** A resource of this program, or else one that a component or a provider referred to. */
export function resourceAt(urn: string, run: Run): Resource | Promise<Resource> {
  return (
    run.resources.get(urn) ??
    once(run, `resource ${urn}`, async () => {
      const { outputs } = await run.monitor.invoke({ token: "pulumi:pulumi:getResource", args: { urn } });
      const id = typeof outputs.id === "string" && !isUnknown(outputs.id) ? outputs.id : "";
      return { urn, id, outputs: isObject(outputs.state) ? outputs.state : {}, open: run.info.preview, providers: {} };
    })
  );
}

export function outputOf(resource: Resource, output: string, run: Run): Evaluated {
  const { urn, id, outputs, open, sources } = resource;
  const reads = [{ urn, output }].concat(own(sources, output) ?? []);
  if (output === "urn") return { value: urn, reads };
  const value = output === "id" && id !== undefined ? id || UNKNOWN : own(outputs, output);
  return { value: value === undefined ? (open ? UNKNOWN : null) : value, reads, simulated: !!run.standIn };
}

export async function access(start: Evaluated, path: PropertyPath, at: Span, frame: Frame): Promise<Evaluated> {
  const passed = [start];
  let { value } = start;
  let isInSecret = false;
  for (const key of path) {
    for (; isSecret(value); value = value.value) isInSecret = true;
    if (isUnknown(value)) break;
    if (isResourceReference(value) && typeof key === "string") {
      const output = outputOf(await resourceAt(value.urn, frame.run), key, frame.run);
      passed.push(output);
      value = output.value;
    } else if (typeof key === "string") {
      if (!isObject(value)) fail(frame, at, `\`${key}\` cannot be read from ${kindOfValue(value)}`);
      value = own(value, key) ?? null;
    } else {
      if (!isArray(value)) fail(frame, at, `[${key}] cannot be read from ${kindOfValue(value)}`);
      const item: Value | undefined = value[key];
      if (item === undefined) fail(frame, at, `The list has ${value.length} items, so there is no [${key}]`);
      value = item;
    }
  }
  return derive(isInSecret ? secret(value) : value, passed);
}
