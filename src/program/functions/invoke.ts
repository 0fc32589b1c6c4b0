// Calls to a provider's functions, and to the methods of its resources.
import { StackstepError } from "../../model/errors.ts";
import type { InvokeResult } from "../../model/goal.ts";
import { isProviderType, packageOf } from "../../model/urn.ts";
import { blind, containsSecret, containsUnknown, UNKNOWN } from "../../model/values.ts";
import { digest } from "../../providers/simulation/digest.ts";
import { echoed } from "../../providers/simulation/plausible.ts";
import { dependencyUrns, leavesOf, type ResourceNode } from "./node.ts";
import type { InvokeOptions } from "./option-types.ts";
import { inheritProviders, nodeOf, nodesOf, providerChoice } from "./options.ts";
import type { Resolution } from "./output.ts";
import { nextOrder, type Run, standInsFor } from "./run.ts";
import { fromWire, serialize } from "./wire.ts";

function checked<T extends InvokeResult>(token: string, result: T): T {
  if (!result.failures?.length) return result;
  const problems = result.failures.map(({ property, reason }) => `${property} ${reason}`.trim()).join("; ");
  throw new StackstepError("check-failed", `${token} refused its arguments: ${problems}`);
}

/** It waits for what it depends on, and is not made at all while any of that is unknown. */
export async function invoke(
  run: Run,
  defaultParent: ResourceNode,
  token: string,
  args: unknown,
  options: InvokeOptions,
): Promise<Resolution> {
  // A hook may invoke after the program has ended.
  const order = run.ended && run.orders ? run.declared + 1 : nextOrder(run, token);
  const parent = options.parent ? nodeOf(options.parent, token, "parent") : defaultParent;
  const providers = inheritProviders(parent, options, token);
  const { values, dependencies: used } = await serialize(args, token, order);
  const awaited = nodesOf(options.dependsOn, token, "dependsOn");
  const dependsOn = await dependencyUrns(awaited, order);
  const dependencies = new Set([...dependsOn, ...Object.values(used).flat()]);
  const secret = containsSecret(values);
  if (containsUnknown(values) || (await anyIsPlanned(awaited, order))) {
    return { ...fromWire(UNKNOWN, dependencies), secret };
  }
  const request = { token, args: values, dependsOn, ...(await providerChoice(token, providers, options)) };
  const { outputs, unknown } = checked(token, await run.monitor.invoke(request));
  const standIn = await standInsFor(run, token, digest(JSON.stringify(blind(values))));
  const result = fromWire(unknown ? UNKNOWN : standIn ? echoed(outputs, values) : outputs, dependencies);
  return { ...result, secret: secret || result.secret, standIn };
}

async function anyIsPlanned(nodes: readonly ResourceNode[], order: number): Promise<boolean> {
  const identities = leavesOf(nodes, order).flatMap((node) => (node.kind === "custom" ? [node.identity] : []));
  return (await Promise.all(identities)).some(({ id }) => id === "");
}

export async function call(run: Run, resource: unknown, token: string, args: object): Promise<Resolution> {
  const order = nextOrder(run, token);
  const node = nodeOf(resource, token, "the first argument");
  const { values, dependencies: argDependencies } = await serialize({ ...args, __self__: resource }, token, order);
  const providers = isProviderType(node.type) ? new Map([[packageOf(node.type), node]]) : node.providers;
  const choice = await providerChoice(token, providers, node.plugin);
  const answer = checked(token, await run.monitor.call({ token, args: values, argDependencies, ...choice }));
  const dependencies = new Set([node, ...Object.values(answer.outputDependencies ?? {}).flat()]);
  const standIn = await standInsFor(run, token, (await node.identity).urn);
  return { ...fromWire(answer.unknown ? UNKNOWN : answer.outputs, dependencies), standIn };
}
