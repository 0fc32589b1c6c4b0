// The provider of the package `pulumi`: stack references, stashes, and the look-up of a resource by its URN.
import { sameValue } from "../../model/diff.ts";
import { StackstepError } from "../../model/errors.ts";
import type { ResourceState } from "../../model/resource.ts";
import { typeOf } from "../../model/urn.ts";
import { containsSecret, isUnknown, type Properties, reveal, UNKNOWN } from "../../model/values.ts";
import type { Provider } from "../../ports/provider.ts";

export interface BuiltInPorts {
  lookUpStack?: ((name: string) => Promise<Properties | undefined>) | undefined;
  lookUpResource(urn: string): ResourceState | undefined;
  warn(urn: string, message: string): void;
  newId(): string;
}

/** A stash keeps its first input as its output. The only other built-in type is the stack reference. */
function isStash(urn: string): boolean {
  const type = typeOf(urn);
  if (type === "pulumi:index:Stash" || type === "pulumi:pulumi:StackReference") return type === "pulumi:index:Stash";
  throw new StackstepError("not-found", `There is no built-in type ${type}`);
}

export function builtInProvider({ lookUpStack, lookUpResource, warn, newId }: BuiltInPorts): Provider {
  async function readStack(inputs: Properties = {}): Promise<Properties> {
    const { name } = reveal(inputs);
    if (typeof name !== "string")
      throw new StackstepError("invalid-argument", "A stack reference needs the stack's name");
    if (isUnknown(name)) return { name, outputs: UNKNOWN, secretOutputNames: UNKNOWN };
    const outputs = await lookUpStack?.(name);
    if (!outputs) throw new StackstepError("not-found", `There is no stack named ${JSON.stringify(name)}`);
    return {
      name,
      outputs,
      secretOutputNames: Object.keys(outputs)
        .filter((key) => containsSecret(outputs[key]))
        .sort(),
    };
  }

  function getResource({ urn }: Properties): Properties {
    const resource = lookUpResource(String(urn));
    if (!resource) throw new StackstepError("not-found", `No resource ${urn} has been registered`);
    return { urn: resource.urn, id: resource.id ?? "", state: resource.outputs, provider: resource.provider ?? "" };
  }

  return {
    configure: async () => ({ acceptSecrets: true, acceptResources: true, supportsPreview: true }),
    async check({ urn, news }) {
      const only = isStash(urn) ? "input" : "name";
      if (only === "name") warn(urn, "Registering a stack reference is deprecated: read it, as today's SDKs do");
      const failures = Object.keys(news).flatMap((property) =>
        property === only ? [] : { property, reason: "it is unknown" },
      );
      if (news[only] === undefined) failures.push({ property: only, reason: "it is missing" });
      return { inputs: news, failures };
    },
    async diff({ urn, oldInputs, news }) {
      if (sameValue(oldInputs, news)) return { changes: "none" };
      return isStash(urn) ? { changes: "some", diffs: ["input"] } : { changes: "some", replaces: ["name"] };
    },
    async create({ urn, inputs, preview }) {
      const outputs = isStash(urn) ? { ...inputs, output: inputs.input ?? null } : await readStack(inputs);
      return { id: preview ? "" : newId(), outputs };
    },
    update: async ({ news, oldOutputs }) => ({ outputs: { ...oldOutputs, ...news } }),
    delete: async () => {},
    async read({ urn, id, inputs, outputs }) {
      if (!inputs || !outputs) throw new StackstepError("unsupported", `A ${typeOf(urn)} cannot be imported`);
      if (isStash(urn)) return { id, inputs, outputs };
      const stray = Object.keys(inputs).find((key) => key !== "name");
      if (stray) throw new StackstepError("invalid-argument", `A stack reference has no property ${stray}`);
      return { id, inputs, outputs: await readStack({ name: id, ...outputs, ...inputs }) };
    },
    async invoke({ token, args }) {
      if (token === "pulumi:pulumi:getResource") return { outputs: getResource(args) };
      if (token === "pulumi:pulumi:readStackOutputs") return { outputs: await readStack(args) };
      throw new StackstepError("not-found", `There is no built-in function ${token}`);
    },
  };
}
