// Builds the context through which a function program declares resources.

import type { Registered } from "../../model/goal.ts";
import { PROVIDER_TYPE_PREFIX } from "../../model/urn.ts";
import { mapValues, own } from "../../model/values.ts";
import { DYNAMIC_PACKAGE, PROVIDER_KEY } from "../../providers/dynamic/reference.ts";
import { callbackContext } from "./callbacks.ts";
import { configOf } from "./config.ts";
import type { ProgramContext } from "./context-types.ts";
import { providerProperty } from "./dynamic.ts";
import { call, invoke } from "./invoke.ts";
import { nodes, type ResourceNode } from "./node.ts";
import { describe, misuse } from "./options.ts";
import { isPromise, OutputCell, resolveDeep } from "./output.ts";
import { type Declaration, declare, propertyOf } from "./resource.ts";
import { resourceObject } from "./resource-object.ts";
import type { Run } from "./run.ts";
import { stackReference } from "./stack-reference.ts";
import { serialize } from "./wire.ts";

/** `undefined` unless it is a component. Only its provider's answer says which outputs a remote one has. */
async function outputsOfComponent(given: unknown): Promise<object | undefined> {
  const node = nodes.get(given as object);
  if (node?.kind !== "remote") return node?.kind === "component" ? { ...(given as object) } : undefined;
  const { outputs } = (await node.identity) as Registered;
  return mapValues(outputs, (_, key) => (given as Record<string, unknown>)[key]);
}

/** Records the outputs of the stack or of a component, once all of them have arrived. */
export async function registerOutputs(run: Run, node: ResourceNode, outputs: unknown, owner: string): Promise<void> {
  const { values } = await serialize(
    (await outputsOfComponent(outputs)) ?? outputs ?? {},
    `The outputs of ${owner}`,
    0,
  );
  await run.monitor.registerResourceOutputs((await node.identity).urn, values);
}

/** What is declared through the context has `parent` for its parent, unless its options name another. */
export function contextOf(run: Run, parent: ResourceNode): ProgramContext {
  const { organization, project, stack, preview, config } = run.info;

  function provided<T>(declaration: Declaration): T {
    const node = declare(run, parent, declaration);
    return resourceObject(run, node, (key) => propertyOf(run, node, key));
  }

  return {
    organization,
    project,
    stack,
    preview,
    signal: run.signal,
    ...callbackContext(run),
    config: configOf(project, config),
    log: (severity, message) => run.monitor.log({ severity, message: String(message) }),

    resource: (type, name, inputs = {}, options = {}) => provided({ kind: "custom", type, name, inputs, options }),
    read: (type, name, id, inputs = {}, options = {}) => provided({ kind: "custom", type, name, id, inputs, options }),
    provider: (packageName, name, inputs = {}, options = {}) =>
      provided({ kind: "custom", type: PROVIDER_TYPE_PREFIX + packageName, name, inputs, options }),
    remoteComponent: (type, name, inputs = {}, options = {}) =>
      provided({ kind: "remote", type, name, inputs, options }),
    stackReference: (name, options = {}) => stackReference(run, parent, name, options),

    dynamic(provider, name, inputs, { module, type: member = "Resource", ...options } = {}) {
      const type = `${DYNAMIC_PACKAGE}:dynamic${module ? `/${module}` : ""}:${member}`;
      const owner = describe({ type, name });
      if (!provider?.name) throw misuse(owner, "its provider must be made by defineDynamicProvider");
      if (Object.hasOwn(inputs ?? {}, PROVIDER_KEY)) throw misuse(owner, `the property ${PROVIDER_KEY} is reserved`);
      return provided({
        kind: "custom",
        type,
        name,
        options,
        inputs: { ...inputs, [PROVIDER_KEY]: providerProperty(provider) },
      });
    },

    component(type, name, body, options = {}) {
      const node = declare(run, parent, { kind: "component", type, name, inputs: {}, options });
      const owner = describe({ type, name });
      const outputs = body(contextOf(run, node)) as Readonly<Record<string, unknown>> | undefined;
      if (isPromise(outputs)) {
        run.work.track(Promise.resolve(outputs));
        throw misuse(owner, "a component's function cannot be async. Pass promises as inputs, or await them before it");
      }
      run.work.track(registerOutputs(run, node, outputs, owner));
      return resourceObject(
        run,
        node,
        (key) => (key === "urn" ? propertyOf(run, node, key) : resolveDeep(own(outputs, key))),
        Object.keys(outputs ?? {}),
      );
    },

    invoke: (token, args = {}, options = {}) => new OutputCell(invoke(run, parent, token, args, options), run.work),
    call: (resource, token, args = {}) => new OutputCell(call(run, resource, token, args), run.work),
  };
}
