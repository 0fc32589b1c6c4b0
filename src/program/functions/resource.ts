// Declaring a resource: its options are inherited at once, and it is registered as soon as its inputs have arrived.
import type { Registered } from "../../model/goal.ts";
import { isProviderType, packageOf } from "../../model/urn.ts";
import { own, UNKNOWN } from "../../model/values.ts";
import { lendTransform } from "./callbacks.ts";
import { type Dependency, dependencyUrns, type ResourceNode } from "./node.ts";
import type { Declared } from "./option-types.ts";
import {
  checkOptionNames,
  describe,
  inheritProviders,
  misuse,
  nodeOf,
  nodesOf,
  providerChoice,
  registrationOptions,
} from "./options.ts";
import { type Resolution, resolveDeep, snapshot } from "./output.ts";
import type { Input } from "./output-types.ts";
import { nextOrder, type Run, standInsFor } from "./run.ts";
import { fromWire, serialize } from "./wire.ts";

export interface Declaration extends Declared {
  readonly kind: ResourceNode["kind"];
  /** For a resource that is read, and not managed. */
  readonly id?: Input<string> | undefined;
}

function transform(declaration: Declaration, transformations: ResourceNode["transformations"]): Declaration {
  let { inputs, options } = declaration;
  for (const transformation of transformations) {
    const result = transformation({ type: declaration.type, name: declaration.name, inputs, options });
    if (result?.options && result.options.parent !== options.parent) {
      throw misuse(describe(declaration), "a transformation cannot change the parent");
    }
    inputs = result?.inputs ?? inputs;
    options = result?.options ?? options;
  }
  return { ...declaration, inputs, options };
}

type Inherited = Pick<ResourceNode, "kind" | "order" | "protect" | "providers">;

async function register(
  run: Run,
  declaration: Declaration,
  self: Inherited,
  parent: ResourceNode,
): Promise<Registered> {
  const { kind, type, name, options } = declaration;
  const owner = describe(declaration);
  const transforms = options.transforms?.map((transform) => lendTransform(run, transform, "transform"));
  if (run.orders && !run.orders.has(owner)) run.orders.set(owner, self.order);
  // The program may change its objects while this one waits its turn.
  const given = run.turn ? snapshot(declaration.inputs) : declaration.inputs;
  if (run.turn) await run.turn;
  const inputs = await serialize(given, owner, self.order);
  const extras = await serialize({ id: declaration.id, trigger: options.replacementTrigger }, owner, self.order);
  const explicit = [
    ...nodesOf(options.dependsOn, owner, "dependsOn"),
    ...nodesOf(options.replaceWith, owner, "replaceWith"),
  ];
  const dependencies = new Set([
    ...(await dependencyUrns(explicit, self.order)),
    ...Object.values(inputs.dependencies).flat(),
    ...Object.values(extras.dependencies).flat(),
  ]);
  const common = {
    type,
    name,
    inputs: inputs.values,
    parent: (await parent.identity).urn,
    dependencies: [...dependencies],
    additionalSecretOutputs: options.additionalSecretOutputs,
    ...(kind === "component" ? {} : await providerChoice(type, self.providers, options)),
  };
  if ("id" in declaration) {
    const id = await resolveDeep(declaration.id);
    if (id.secret || (id.known && (typeof id.value !== "string" || id.value === ""))) {
      throw misuse(owner, "the ID to read must be text, and not secret");
    }
    return run.monitor.readResource({ ...common, id: id.known ? (id.value as string) : UNKNOWN });
  }
  return run.monitor.registerResource({
    ...common,
    ...(await registrationOptions(self, options, owner)),
    custom: kind === "custom",
    remote: kind === "remote",
    propertyDependencies: inputs.dependencies,
    reads: inputs.reads,
    transforms: transforms && (await Promise.all(transforms)),
    replacementTrigger: extras.values.trigger,
  });
}

type DeclaredNode = { readonly identity: Promise<Registered> } & ResourceNode;

export function declare(run: Run, defaultParent: ResourceNode, given: Declaration): DeclaredNode {
  const owner = describe(given);
  if (typeof given.type !== "string" || typeof given.name !== "string" || !given.type || !given.name) {
    throw misuse(owner, "a resource needs a type and a name");
  }
  const order = nextOrder(run, owner);
  const parent = given.options.parent ? nodeOf(given.options.parent, owner, "parent") : defaultParent;
  for (const option of ["transforms", "transformations"] as const)
    if (!Array.isArray(given.options[option] ?? [])) throw misuse(owner, `${option} must be a list of functions`);
  const transformations = [...(given.options.transformations ?? []), ...parent.transformations];
  const declaration = transform(given, transformations);
  const { kind, type, options } = declaration;
  checkOptionNames(options, owner);
  const providers = inheritProviders(parent, options, owner);
  const provided = options.provider && packageOf(nodeOf(options.provider, owner, "provider").type);
  if (kind === "custom" && provided && provided !== packageOf(type) && !isProviderType(type)) {
    throw misuse(owner, `its provider is for the package ${provided}`);
  }
  const self = { kind, order, protect: options.protect ?? parent.protect, providers };
  const registered = register(run, declaration, self, parent);
  run.work.track(registered);
  const node = { ...self, type, identity: registered, children: [], plugin: options, transformations };
  parent.children.push(node);
  return node;
}

/** One output of a resource, from the monitor's answer. */
export async function propertyOf(run: Run, node: DeclaredNode, key: string): Promise<Resolution> {
  const { urn, id, outputs, settled, failed, propertyDependencies } = await node.identity;
  const dependencies = new Set<Dependency>([node, ...(own(propertyDependencies, key) ?? [])]);
  if (key === "urn") return fromWire(urn, dependencies);
  const reads = [{ urn, output: key }];
  if (failed) return { ...fromWire(UNKNOWN, dependencies), reads };
  if (key === "id" && node.kind === "custom") return { ...fromWire(id || UNKNOWN, dependencies), reads };
  const exists = node.kind === "remote" || (id !== "" && id !== UNKNOWN);
  const makeUp = exists ? await standInsFor(run, node.type, id || urn) : undefined;
  const standIn: Resolution["standIn"] = makeUp && ((path) => makeUp([key, ...path]));
  const value = own(outputs, key);
  if (value !== undefined) return { ...fromWire(value, dependencies), reads, standIn };
  if (standIn) return { ...fromWire(undefined, dependencies), value: standIn([]), invented: true, reads, standIn };
  return { ...fromWire(run.info.preview && !settled ? UNKNOWN : undefined, dependencies), reads };
}
