import { StackstepError } from "../../model/errors.ts";
import { valueAt } from "../../model/paths.ts";
import { isObject, UNKNOWN } from "../../model/values.ts";
import { nodes, type ResourceNode } from "./node.ts";
import type { AnyResource, ResourceOptions } from "./option-types.ts";
import { OutputCell } from "./output.ts";
import type { Output } from "./output-types.ts";
import { declare, propertyOf } from "./resource.ts";
import type { Run } from "./run.ts";
import { fromWire } from "./wire.ts";

/** The outputs of another stack. Each is secret only if it is there. */
export interface StackReference extends AnyResource {
  getOutput<T = string>(name: string): Output<T | undefined>;
  requireOutput<T = string>(name: string): Output<T>;
}

export function stackReference(run: Run, parent: ResourceNode, name: string, options: ResourceOptions): StackReference {
  const type = "pulumi:pulumi:StackReference";
  const node = declare(run, parent, { kind: "custom", type, name, id: name, inputs: { name }, options });

  async function read(key: string, isRequired: boolean) {
    const { urn, outputs, failed } = await node.identity;
    const value = failed || !isObject(outputs.outputs) ? UNKNOWN : valueAt(outputs, ["outputs", key]);
    if (value === undefined && isRequired) {
      throw new StackstepError("not-found", `The stack ${name} has no output "${key}"`, { urn });
    }
    return { ...fromWire(value, new Set([node])), reads: [{ urn, output: key }] };
  }

  const reference: StackReference = {
    urn: new OutputCell<string>(propertyOf(run, node, "urn"), run.work),
    getOutput: (key) => new OutputCell(read(key, false), run.work),
    requireOutput: (key) => new OutputCell(read(key, true), run.work),
  };
  nodes.set(reference, node);
  return reference;
}
