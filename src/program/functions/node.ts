// The declared resources of a function program, and what depending on one means.
import type { InvokeOptions, Transformation } from "./option-types.ts";

/** What the program knows of a resource that it has declared. The object that the program holds shows only outputs. */
export interface ResourceNode {
  readonly kind: "custom" | "component" | "remote";
  readonly type: string;
  /** Counts declarations. */
  readonly order: number;
  /** `id` is empty for a component, and while it is unknown. */
  readonly identity: Promise<{ readonly urn: string; readonly id: string }>;
  readonly children: ResourceNode[];
  readonly plugin: Pick<InvokeOptions, "version" | "pluginDownloadURL">;
  /** The options that its children inherit. */
  readonly protect: boolean | undefined;
  readonly providers: ReadonlyMap<string, ResourceNode>;
  readonly transformations: readonly Transformation[];
}

/** A resource of this program, or the URN of one that a provider named. */
export type Dependency = ResourceNode | string;

/** From the objects that the program holds. */
export const nodes = new WeakMap<object, ResourceNode>();

/**
 * As in Pulumi's SDKs, to depend on a component is to depend on the resources in it. Only those declared before
 * `order` count, so that a child may depend on its own parent.
 */
export function leavesOf<T extends Dependency>(dependencies: Iterable<T>, order: number): (T | ResourceNode)[] {
  const reached = new Set<T | ResourceNode>(dependencies);
  const isComponent = (item: Dependency): item is ResourceNode => typeof item !== "string" && item.kind === "component";
  for (const item of reached) {
    if (isComponent(item)) for (const child of item.children) if (child.order < order) reached.add(child);
  }
  return [...reached].filter((item) => !isComponent(item));
}

export async function dependencyUrns(dependencies: Iterable<Dependency>, order: number): Promise<string[]> {
  const urns = new Set<string>();
  for (const leaf of leavesOf(dependencies, order))
    urns.add(typeof leaf === "string" ? leaf : (await leaf.identity).urn);
  return [...urns];
}
