// A drawn case as Pulumi YAML and as functions.
import { asset, defineProgram, interpolate, output, secret } from "../../../src/entries/program.ts";
import type { Case } from "./cases.ts";

export const THING = "t:index:Thing";

/** In the clear, as a secret, as a secret that has moved, or left out. */
export type Version = "plain" | "secret" | "changed" | "removed";

/** The list always has another secret, so that its marks do not give the planted one's place away. */
const listOf = (value, other, version: Version) =>
  version === "plain" ? ["a", other, value] : version === "changed" ? [other, "b", "c", value] : [value, other, "a"];

export function yamlOf({ secret: text, origin, turns, place }: Case, version: Version): string {
  const resources: Record<string, object> = {};
  const variables: Record<string, unknown> = {};
  const program: Record<string, unknown> = { variables, resources };
  if (version === "plain") variables.v0 = text;
  else if (origin === "literal") variables.v0 = { "fn::secret": text };
  else if (origin === "provider") {
    resources.source = { type: "t:index:Source" };
    variables.v0 = "${source.key}";
  } else {
    program.config = { s: { type: typeof text, ...(origin === "declared" && { secret: true }) } };
    variables.v0 = "${s}";
  }
  if (version === "removed") return JSON.stringify({ config: program.config, resources: {} });
  const invoke = (argument) => ({ "fn::invoke": { function: "t:index:get", arguments: { p: argument } } });
  for (const [i, turn] of turns.entries()) {
    const from = `\${v${i}}`;
    if (turn === "output") resources[`via${i}`] = { type: THING, properties: { p: from } };
    variables[`v${i + 1}`] = {
      list: ["item", from],
      map: { open: "field", inner: from },
      key: { [`k-${from}`]: "field" },
      text: `before:${from}:after`,
      json: { "fn::toJSON": from },
      secret: version === "plain" ? from : { "fn::secret": from },
      asset: { "fn::stringAsset": `${from}!` },
      select: { "fn::select": [1, ["item", from]] },
      invoke: invoke(from),
      output: `\${via${i}.echo}`,
    }[turn];
  }
  const value = `\${v${turns.length}}`;
  const properties = { p: value, list: listOf(value, { "fn::secret": "another" }, version), size: version };
  if (place === "provider") resources.own = { type: "pulumi:providers:t", properties };
  if (place === "invoke") variables.result = invoke(value);
  const declared = {
    name: { properties: { [`k-${value}`]: 1 } },
    provider: { properties: { size: version }, options: { provider: "${own}" } },
    stackOutput: {},
    trigger: { options: { replacementTrigger: [value, version] } },
    invoke: { properties: { p: "${result}" } },
    component: { type: "t:index:Group", properties },
    read: { get: { id: "existing", state: properties } },
    import: { properties, options: { import: "existing" } },
    option: { options: { aliases: [{ name: value }] } },
  }[place] ?? { properties };
  resources.target = { type: THING, ...declared };
  program.outputs = { out: place === "stackOutput" ? value : "${target.echo}" };
  return JSON.stringify(program);
}

export function functionsOf({ secret: text, origin, turns, place }: Case, version: Version, dynamicProvider) {
  return defineProgram(({ config, resource, provider, invoke, read, remoteComponent, dynamic, hook, errorHook }) => {
    if (version === "removed") return {};
    const asText = (value) =>
      output(value).apply((plain) => (typeof plain === "string" ? plain : JSON.stringify(plain)));
    const planted = () =>
      origin === "literal"
        ? secret(text)
        : origin === "provider"
          ? resource("t:index:Source", "source").key
          : config.requireSecret("s");
    const value = turns.reduce<unknown>(
      (from, turn, i) =>
        ({
          list: () => ["item", from],
          map: () => ({ open: "field", inner: from }),
          key: () => asText(from).apply((key) => ({ [`k-${key}`]: "field" })),
          text: () => interpolate`before:${asText(from)}:after`,
          json: () => output(from).apply((plain) => JSON.stringify(plain)),
          secret: () => (version === "plain" ? from : secret(from)),
          asset: () => asText(from).apply((text) => asset({ text })),
          select: () => output(["item", from]).get(1),
          invoke: () => invoke("t:index:get", { p: from }),
          output: () => resource(THING, `via${i}`, { p: from }).echo,
        })[turn](),
      version === "plain" ? text : planted(),
    );
    const inputs = { p: value, list: listOf(value, secret("another"), version), size: version };
    const thing = (given, options?) => resource(THING, "target", given, options);
    const refusing = (given) => asText(given).apply((plain) => Promise.reject(new Error(`It cannot be ${plain}`)));
    const target = {
      property: () => thing(inputs),
      name: () => thing({ p: asText(value).apply((key) => ({ [key]: new Date(0) })) }),
      provider: () => thing({ size: version }, { provider: provider("t", "own", inputs) }),
      stackOutput: () => ({ echo: value }),
      trigger: () => thing({}, { replacementTrigger: [value, version] }),
      invoke: () => thing({ p: invoke("t:index:get", { p: value }) }),
      component: () => remoteComponent("t:index:Group", "target", inputs),
      read: () => read(THING, "target", "existing", inputs),
      import: () => thing(inputs, { import: "existing" }),
      option: () => thing({ p: refusing(value) }),
      dynamic: () => dynamic(dynamicProvider, "target", inputs),
      transform: () => thing(inputs, { transforms: [({ inputs }) => ({ inputs: { ...inputs, moved: inputs.p } })] }),
      hook() {
        const quote = hook("quote", ({ newInputs }) => refusing(newInputs?.p), { onDryRun: true, ignoreErrors: true });
        const once = errorHook("once", ({ errors }) => errors.length < 2 || Promise.reject(new Error(errors.join())));
        return thing(inputs, { hooks: { beforeCreate: [quote], afterUpdate: [quote], onError: [once] } });
      },
    }[place]();
    return { out: target.echo };
  });
}
