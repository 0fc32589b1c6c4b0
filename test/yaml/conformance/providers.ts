// Serves the stand-in packages as providers, and keeps the settings that each is sent as they go on the wire.
import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { create } from "@bufbuild/protobuf";
import { contentHash } from "../../../src/model/assets.ts";
import { StackstepError } from "../../../src/model/errors.ts";
import { typeOf } from "../../../src/model/urn.ts";
import { isOutputValue, mapValues, own, RESOURCE_REFERENCE, SIGNATURE } from "../../../src/model/values.ts";
import { openProvider } from "../../../src/rpc/provider/client.ts";
import { PACKAGES } from "./packages.ts";
import { schemaOf, tokenOf } from "./schemas.ts";

function memberOf(members = {}, name, token) {
  const found = Object.entries(members).find(([key]) => tokenOf(name, key) === token);
  if (found) return found[1];
  throw new Error(`The stand-in for ${name} has no ${token}`);
}

/** The real client, against a plugin that takes secrets and answers only the two calls about its settings. */
function settingsOverTheWire(plugin, wire) {
  return openProvider(async (method, request) => {
    if (method.name === "Handshake") throw new StackstepError("unimplemented", "It has no Handshake");
    wire.set(`${method.name} ${request.name}`, request);
    const capabilities = { acceptSecrets: true, acceptResources: true, supportsPreview: true };
    return create(method.output, method.name === "Configure" ? capabilities : { inputs: request.news });
  }, plugin);
}

/** A plugin's host downloads a remote asset to hash it. Here the project's file of the same name stands in. */
async function withRemoteHash(value, folder) {
  if (typeof value?.uri !== "string" || !value[SIGNATURE]) return value;
  return { ...value, hash: await contentHash(await readFile(join(folder, basename(value.uri)))) };
}

async function construct(member, request, monitor, run) {
  const { type, name, parent, providers } = request;
  const inputs = mapValues(request.inputs, (value) => (isOutputValue(value) ? value.value : value));
  const { urn } = await monitor.registerResource({ type, name, parent, providers, inputs });
  const outputs = await member.construct(inputs, {
    run,
    async child(type, inputs, version) {
      const request = { type, name: `${name}-child`, parent: urn, custom: true, inputs, version };
      const made = await monitor.registerResource(request);
      return { [SIGNATURE]: RESOURCE_REFERENCE, urn: made.urn, id: made.id };
    },
    stateOf: async ({ urn }) =>
      (await monitor.invoke({ token: "pulumi:pulumi:getResource", args: { urn } })).outputs.state,
  });
  await monitor.registerResourceOutputs(urn, outputs);
  return { urn, outputs };
}

export function standIns(folder) {
  const wire = new Map();
  async function load(plugin) {
    const { name, version } = plugin.parameterization ?? plugin;
    const known = own(PACKAGES, plugin.name);
    if (!known) throw new StackstepError("provider-missing", `There is no stand-in for ${plugin.name}`);
    const spec = typeof known === "function" ? known(atob(plugin.parameterization?.value ?? "")) : known;
    const { checkConfig, configure } = await settingsOverTheWire({ name }, wire);
    let config = {};
    const make = async (urn, inputs, preview) =>
      (await memberOf(spec.resources, name, typeOf(urn)).make?.(inputs, { preview, config })) ?? inputs;
    return {
      checkConfig,
      configure(request) {
        config = request.args;
        return configure(request);
      },
      getSchema: async () => schemaOf(name, version, spec),
      check: async ({ news }) => ({
        inputs: news.value?.uri ? { value: await withRemoteHash(news.value, folder) } : news,
      }),
      diff: async () => ({ changes: "unknown" }),
      create: async ({ urn, inputs, preview }) => ({
        id: preview ? "" : typeof inputs.value === "string" ? `id-${inputs.value}` : "id",
        outputs: await make(urn, inputs, preview),
      }),
      update: async ({ urn, news, preview }) => ({ outputs: await make(urn, news, preview) }),
      read: async ({ id }) => ({ id, inputs: { value: true }, outputs: { value: true } }),
      delete: async () => {},
      invoke: async ({ token, args }) => ({ outputs: memberOf(spec.functions, name, token).run(args) }),
      construct: (request, monitor, run) =>
        construct(memberOf(spec.resources, name, request.type), request, monitor, run),
    };
  }
  return { host: { load }, wire };
}
