// The provider of the package `pulumi`: stack references, and the look-up of a resource by its URN.
import { StackstepError } from "../../model/errors.ts";
import type { ResourceState } from "../../model/resource.ts";
import { typeOf } from "../../model/urn.ts";
import { containsSecret, isUnknown, type Properties, reveal, UNKNOWN } from "../../model/values.ts";
import { sameValue } from "../../plan/value-diff.ts";
import type { Provider } from "../../ports/provider.ts";

export interface BuiltInPorts {
  lookUpStack?: ((name: string) => Promise<Properties | undefined>) | undefined;
  lookUpResource(urn: string): ResourceState | undefined;
  newId(): string;
}

export function builtInProvider({ lookUpStack, lookUpResource, newId }: BuiltInPorts): Provider {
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

  function expectStackReference(urn: string): void {
    if (typeOf(urn) !== "pulumi:pulumi:StackReference")
      throw new StackstepError("not-found", `There is no built-in type ${typeOf(urn)}`);
  }

  return {
    configure: async () => ({ acceptSecrets: true, acceptResources: true, supportsPreview: true }),
    async check({ urn, news }) {
      expectStackReference(urn);
      const failures = Object.keys(news).flatMap((property) =>
        property === "name" ? [] : { property, reason: "unknown property" },
      );
      if (typeof reveal(news).name !== "string") failures.push({ property: "name", reason: "it must be a string" });
      return { inputs: news, failures };
    },
    diff: async ({ oldInputs, news }) =>
      sameValue(oldInputs.name, news.name) ? { changes: "none" } : { changes: "some", replaces: ["name"] },
    create: async ({ inputs, preview }) => ({ id: preview ? "" : newId(), outputs: await readStack(inputs) }),
    update: async ({ news }) => ({ outputs: await readStack(news) }),
    delete: async () => {},
    async read({ urn, id, inputs, outputs }) {
      expectStackReference(urn);
      return { id, inputs, outputs: await readStack({ name: id, ...outputs, ...inputs }) };
    },
    async invoke({ token, args }) {
      if (token === "pulumi:pulumi:getResource") return { outputs: getResource(args) };
      if (token === "pulumi:pulumi:readStackOutputs") return { outputs: await readStack(args) };
      throw new StackstepError("not-found", `There is no built-in function ${token}`);
    },
  };
}
