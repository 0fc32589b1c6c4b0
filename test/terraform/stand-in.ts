// A small Terraform provider, `notes`, for either protocol. It runs in the test's process, and its executable only says
// where. It shares no code with the adapter but the generated messages.
import { writeFileSync } from "node:fs";
import { createServer } from "node:http2";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { create, toBinary } from "@bufbuild/protobuf";
import { connectNodeAdapter } from "@connectrpc/connect-node";
import { decode, ExtData, encode } from "@msgpack/msgpack";
import { onTestFinished } from "vitest";
import { Nesting } from "../../src/rpc/gen/terraform/common_pb.ts";
import * as five from "../../src/rpc/gen/terraform/tfplugin5_pb.ts";
import * as six from "../../src/rpc/gen/terraform/tfplugin6_pb.ts";
import { tempFolder } from "../gateway/support.ts";

export const NOTE = "notes:index/note:Note";
const LATER = new ExtData(0, Uint8Array.of(0));

const attribute = (name, type, flags = "optional") => ({
  name,
  type: Buffer.from(JSON.stringify(type)),
  ...Object.fromEntries(flags.split(" ").map((flag) => [flag, true])),
});
const block = (name, nesting, attributes, maxItems = 0n) => ({ name, nesting, maxItems, block: { attributes } });

function noteSchema(protocol, version) {
  const owner = [attribute("full_name", "string"), attribute("pass_code", "string", "optional sensitive")];
  const attributes = [
    attribute("id", "string", "computed"),
    attribute("name", "string", "optional computed"),
    attribute("name_prefix", "string"),
    attribute("title", "string", "required"),
    attribute(version === 0 ? "body" : "text", "string"),
    attribute("size", "number"),
    attribute("listed", "bool", "optional computed"),
    attribute("tag", ["set", "string"]),
    attribute("labels", ["map", "string"]),
    attribute("extra", "dynamic"),
    attribute("token", "string", "computed sensitive"),
    attribute("password_wo", "string", "optional writeOnly"),
    ...(protocol === 6
      ? [{ name: "owners", optional: true, nested: { nesting: Nesting.MAP, attributes: owner } }]
      : []),
  ];
  const blocks = [
    block("style", Nesting.LIST, [attribute("font_name", "string")], version === 0 ? 0n : 1n),
    block("rule", Nesting.SET, [
      attribute("port", "number", "required"),
      attribute("rule_id", "string", "computed"),
      attribute("remark", "string"),
    ]),
    block("timeouts", Nesting.SINGLE, [attribute("create", "string"), attribute("delete", "string")]),
  ];
  return { version: BigInt(version), block: { attributes, blocks } };
}

/** It has no ID, and is whatever it is planned to be. */
const DRAFT = { block: { attributes: [attribute("name", "string")] } };
const SETTINGS = {
  block: {
    attributes: [attribute("retries", "number"), attribute("api_key", "string", "optional sensitive")],
    blocks: [block("endpoint", Nesting.LIST, [attribute("base_url", "string")])],
  },
};
const SEARCH = {
  block: {
    attributes: [
      attribute("title", "string", "required"),
      attribute("id", ["list", "string"], "computed"),
      attribute("key", "string", "optional sensitive"),
    ],
  },
};

const read = ({ msgpack }) => decode(msgpack, { useBigInt64: true });
const write = (value) => ({ msgpack: encode(value, { useBigInt64: true }) });
const problem = (severity, summary, ...path) => ({
  severity,
  summary,
  path: {
    steps: path.map((value) => ({
      to: typeof value === "string" ? { case: "attribute", value } : { case: "index", value },
    })),
  },
});
const error = (...args) => problem(1, ...args);

/** A state file's JSON as it goes on the wire. */
function fromJson(stored, schema) {
  const names = [...schema.block.attributes, ...schema.block.blocks].map(({ name }) => name);
  const state = Object.fromEntries(names.map((name) => [name, stored[name] ?? null]));
  const { extra } = state;
  return { ...state, extra: extra && [Buffer.from(JSON.stringify(extra.type)), extra.value] };
}

/** `before(call, request)` is awaited before each call, and may give errors for it to end with. */
export async function startStandIn(protocol, { version = 1, notes = new Map(), folder = tempFolder() } = {}) {
  const { Provider, SchemaSchema, BlockSchema } = protocol === 5 ? five : six;
  const schema = noteSchema(protocol, version);
  const blockBytes = ({ attributes, blocks = [] }) => {
    const nested = blocks.map((each) => ({ ...each, block: blockBytes(each.block) }));
    return toBinary(BlockSchema, create(BlockSchema, { attributes, blocks: nested }));
  };
  const bytes = (each) => toBinary(SchemaSchema, create(SchemaSchema, { ...each, block: blockBytes(each.block) }));
  const standIn = { notes, calls: [], before: (_call, _request) => undefined };
  let made = notes.size;

  function validate({ config }) {
    const { name, name_prefix, title, style, password_wo } = read(config);
    const diagnostics = [
      name && name_prefix && { ...error("Conflicting configuration arguments", "name"), detail: '"name": conflicts' },
      style[0]?.font_name === "" && error("It is empty", "style", 0n, "font_name"),
      name?.startsWith("bad") && error("It is reserved", "name"),
      password_wo?.startsWith("weak") && problem(2, `${password_wo} is weak`, "password_wo"),
      title === "old" && problem(2, "That title is dated", "title"),
    ];
    return { diagnostics: diagnostics.filter(Boolean) };
  }

  function plan(request) {
    if (request.type === "notes_draft") return { state: request.proposed };
    const [prior, proposed, config] = [request.prior, request.proposed, request.config].map(read);
    if (proposed.extra instanceof ExtData) return { diagnostics: [error("It has no type")] };
    const names = ["title", ...(config.password_wo === "rotated" ? ["password_wo"] : [])];
    const replacing = names.map((value) => ({ steps: [{ to: { case: "attribute", value } }] }));
    const fresh = !prior || !isDeepStrictEqual(prior.title, proposed.title);
    const state = {
      ...proposed,
      ...(fresh && { id: LATER, token: LATER, name: config.name ?? LATER }),
      listed: config.listed ?? true,
      ...(prior?.title === "padded" && { labels: proposed.labels ?? {} }),
      password_wo: null,
      rule: proposed.rule.map((rule) => ({ ...rule, rule_id: rule.rule_id ?? LATER })),
    };
    return { state: write(state), replacing, private: request.private };
  }

  function apply(request, errors = []) {
    if (request.type === "notes_draft") return { state: request.planned };
    const [prior, planned] = [request.prior, request.planned].map(read);
    const diagnostics = errors.map((summary) => error(summary));
    if (prior && !notes.has(prior.id)) return { state: request.prior, diagnostics: [error("There is no such note")] };
    if (!planned) return errors.length > 0 || !notes.delete(prior.id) ? { state: request.prior, diagnostics } : {};
    if (errors.includes("Refused")) return { state: request.prior, diagnostics };
    const id = prior?.id ?? `note-${++made}`;
    const known = (value, otherwise) => (value instanceof ExtData ? otherwise : value);
    const note = {
      ...planned,
      id,
      token: `token-of-${id}`,
      name: known(planned.name, `${planned.name_prefix}${made}`),
      rule: planned.rule.map((rule) => ({ ...rule, rule_id: known(rule.rule_id, `rule-${++made}`) })),
    };
    // A failure comes before the text is written, which the answer does not admit.
    notes.set(id, errors.length > 0 ? { ...note, text: prior?.text ?? null } : note);
    return { state: write(note), private: Buffer.from(`private to ${id}`), diagnostics };
  }

  const methods = {
    "getSchema getProviderSchema": () => ({
      provider: bytes(SETTINGS),
      resources: { notes_note: bytes(schema), notes_draft: bytes(DRAFT) },
      dataSources: { notes_search: bytes(SEARCH) },
      abilities: { schemaOptional: protocol === 6 },
    }),
    "prepareProviderConfig validateProviderConfig": ({ config }) => ({
      diagnostics: read(config).retries < 0 ? [error("It is negative", "retries")] : [],
    }),
    "configure configureProvider": () => ({}),
    "validateResourceTypeConfig validateResourceConfig": validate,
    "validateDataSourceConfig validateDataResourceConfig": () => ({}),
    "stop stopProvider": () => ({}),
    planResourceChange: plan,
    applyResourceChange: apply,
    upgradeResourceState(request) {
      const stored = JSON.parse(Buffer.from(request.stored.json));
      return { state: write(fromJson(request.version < version ? { ...stored, text: stored.body } : stored, schema)) };
    },
    readResource: (request) => ({ state: write(notes.get(read(request.state).id) ?? null), private: request.private }),
    importResourceState: ({ type, id }, errors = []) => ({
      objects: [{ type, state: write(fromJson({ id }, schema)) }],
      diagnostics: errors.map((summary) => error(summary)),
    }),
    readDataSource({ config }) {
      const { title, key } = read(config);
      if (key) return { diagnostics: [error(`${key} opens nothing`)] };
      const id = [...notes.values()].filter((note) => note.title === title).map((note) => note.id);
      return { state: write({ title, id }) };
    },
  };
  const service = Object.entries(methods).map(([names, answer]) => [
    names.split(" ").at(protocol === 5 ? 0 : -1),
    async (request) => {
      const call = names.split(" ")[0];
      const shown = Object.entries(request).map(([key, value]) => [key, value?.msgpack ? read(value) : value]);
      standIn.calls.push({ ...Object.fromEntries(shown), call });
      return answer(request, await standIn.before(call, standIn.calls.at(-1)));
    },
  ]);

  const socket = join(tempFolder(), "socket");
  const routes = (router) => router.service(Provider, Object.fromEntries(service));
  const server = createServer(connectNodeAdapter({ routes }));
  await new Promise((resolve) => server.listen(socket, resolve));
  const connections = [];
  server.on("session", (session) => connections.push(session));
  const hangUp = () => void connections.splice(0).map((session) => session.destroy());
  onTestFinished(() => void server.close());
  const path = join(folder, "terraform-provider-notes_v1.2.3");
  const script = `[ "$TF_PLUGIN_MAGIC_COOKIE" ] && echo '1|${protocol}|unix|${socket}|grpc|' && exec sleep 600`;
  writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return Object.assign(standIn, { path, hangUp, callsOf: (name) => standIn.calls.filter(({ call }) => call === name) });
}
