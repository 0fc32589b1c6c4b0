// The object that a program holds for a resource.
import { cached } from "../../model/cached.ts";
import { nodes, type ResourceNode } from "./node.ts";
import { OutputCell, type Resolution } from "./output.ts";
import type { Output } from "./output-types.ts";
import type { Run } from "./run.ts";

/** Each of its properties is an output, made when first read. Spreading gives `keys`. */
export function resourceObject<T>(
  run: Run,
  node: ResourceNode,
  resolve: (key: string) => Promise<Resolution>,
  keys: readonly string[] = [],
): T {
  const outputs = new Map<string, Output<unknown>>();
  const resource = new Proxy(Object.fromEntries(keys.map((key) => [key, undefined])), {
    get(_, key) {
      // With no `then`, a resource can be awaited, and returned from an async function.
      if (typeof key !== "string" || key === "then" || key === "toJSON") return undefined;
      return cached(outputs, key, () => new OutputCell(resolve(key), run.work));
    },
  });
  nodes.set(resource, node);
  return resource as T;
}
