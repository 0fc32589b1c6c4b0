// The calls of a Terraform provider, in Terraform's own names and values, over either protocol.
import { statSync } from "node:fs";
import { cached } from "../../model/cached.ts";
import { messageOf, StackstepError } from "../../model/errors.ts";
import type { PropertyPath } from "../../model/paths.ts";
import type { Value } from "../../model/values.ts";
import type * as wire from "../../rpc/gen/terraform/common_pb.ts";
import { Diagnostic_Severity } from "../../rpc/gen/terraform/common_pb.ts";
import { Provider as Provider5 } from "../../rpc/gen/terraform/tfplugin5_pb.ts";
import { Provider as Provider6 } from "../../rpc/gen/terraform/tfplugin6_pb.ts";
import { withPortErrors } from "../../rpc/provider/client.ts";
import type { Launcher } from "../plugins/launcher.ts";
import type { Command } from "../plugins/process.ts";
import { startProcess } from "./process.ts";
import { propose } from "./proposal.ts";
import { decodeSchema, type Protocol, type Schema, type Type } from "./schema.ts";
import { decodeValue, encodeValue } from "./values.ts";

export interface Problem {
  readonly severity: "error" | "warning";
  readonly summary: string;
  readonly detail: string;
  readonly path: PropertyPath;
}

/** An object as the provider knows it. `state` is null if there is none. */
export interface Instance {
  readonly state: Value;
  readonly private: Uint8Array;
}

export interface Answer extends Instance {
  readonly problems: readonly Problem[];
}

export interface Plan extends Answer {
  /** What would replace the object if it changed. The provider may name paths that do not change. */
  readonly replacing: readonly PropertyPath[];
}

/** Resource types or data sources. Each is decoded when it is asked for, and not kept. */
export interface Members {
  readonly names: readonly string[];
  schema(name: string): Schema;
}

export const NO_INSTANCE: Instance = { state: null, private: new Uint8Array() };

/** Providers refuse features by this number. Write-only attributes came with it. */
const TERRAFORM_VERSION = "1.11.0";
const abilities = { writeOnly: true };

const [five, six] = [Provider5.method, Provider6.method];
const METHODS = {
  5: {
    ...five,
    getProviderSchema: five.getSchema,
    validateProviderConfig: five.prepareProviderConfig,
    configureProvider: five.configure,
    validateResourceConfig: five.validateResourceTypeConfig,
    validateDataResourceConfig: five.validateDataSourceConfig,
    stopProvider: five.stop,
  },
  6: six,
} satisfies Record<Protocol, Record<keyof typeof six, unknown>>;

const pathOf = (path: wire.Path | undefined): PropertyPath =>
  (path?.steps ?? []).flatMap(({ to }) => (to.case === "index" ? Number(to.value) : (to.value ?? [])));

const problemsOf = ({ diagnostics }: { diagnostics: readonly wire.Diagnostic[] }): Problem[] =>
  diagnostics.map(({ severity, summary, detail, path }) => ({
    severity: severity === Diagnostic_Severity.WARNING ? "warning" : "error",
    summary,
    detail,
    path: pathOf(path),
  }));

/** By the executable. AWS's provider takes seconds and hundreds of megabytes to describe itself. */
const knownSchemas = new Map<string, { readonly stamp: string; readonly schemas: wire.Schemas }>();

export type Client = Awaited<ReturnType<typeof startClient>>;

export async function startClient(launcher: Launcher, name: string, command: Command) {
  const key = JSON.stringify(command);
  const { size, mtimeMs } = statSync(command.args[0] ?? command.file);
  const stamp = `${size} ${mtimeMs}`;
  const process = await startProcess(launcher, name, command);
  const { protocol, close } = process;
  const send = withPortErrors(process.send);
  const rpc = METHODS[protocol] as typeof six;

  async function loadSchemas(): Promise<wire.Schemas> {
    const known = knownSchemas.get(key);
    if (known?.stamp === stamp && known.schemas.abilities?.schemaOptional) return known.schemas;
    const schemas = await send(rpc.getProviderSchema, {});
    const error = problemsOf(schemas).find(({ severity }) => severity === "error");
    if (error) {
      const why = `${error.summary}: ${error.detail}`;
      throw new StackstepError("provider-failed", `The Terraform provider ${name} gave no schema. ${why}`);
    }
    if (known?.stamp === stamp) return known.schemas;
    knownSchemas.set(key, { stamp, schemas });
    return schemas;
  }

  const schemas = await loadSchemas().catch((error) => close().then(() => Promise.reject(error)));
  const membersOf = (encoded: Record<string, Uint8Array>): Members => ({
    names: Object.keys(encoded),
    schema: (member) => decodeSchema(encoded[member] as Uint8Array, protocol),
  });
  const [resources, dataSources] = [membersOf(schemas.resources), membersOf(schemas.dataSources)];
  const provider = decodeSchema(schemas.provider, protocol);
  const used = new Map<string, Type>();
  const resourceType = (type: string) => cached(used, type, () => resources.schema(type).type);
  const dataType = (type: string) => cached(used, `data ${type}`, () => dataSources.schema(type).type);
  let stopped = false;

  const encode = (value: Value, type: Type) => ({ msgpack: encodeValue(value, type) });
  const providerMeta = encode(null, provider.type);

  function answerOf(
    response: { state?: wire.Encoded | undefined; private?: Uint8Array; diagnostics: wire.Diagnostic[] },
    type: Type,
    code: "provider-failed" | "outcome-unknown" = "provider-failed",
  ): Answer {
    try {
      if (response.state?.json.length) throw new Error("it is JSON, where MessagePack was expected");
      const state = response.state?.msgpack.length ? decodeValue(response.state.msgpack, type) : null;
      return { state, private: response.private ?? NO_INSTANCE.private, problems: problemsOf(response) };
    } catch (error) {
      const why = messageOf(error);
      throw new StackstepError(code, `The Terraform provider ${name} sent a value that cannot be decoded (${why})`);
    }
  }

  return {
    /** The same object for as long as the executable is the same, to keep by it what is made from the schemas. */
    identity: schemas as object,
    provider,
    resources,
    dataSources,
    close,

    validateProvider: async (config: Value) =>
      problemsOf(await send(rpc.validateProviderConfig, { config: encode(config, provider.type) })),

    async configure(config: Value) {
      const request = { terraformVersion: TERRAFORM_VERSION, config: encode(config, provider.type), abilities };
      return problemsOf(await send(rpc.configureProvider, request));
    },

    validate: async (type: string, config: Value) =>
      problemsOf(
        await send(rpc.validateResourceConfig, { type, config: encode(config, resourceType(type)), abilities }),
      ),

    validateData: async (type: string, config: Value) =>
      problemsOf(await send(rpc.validateDataResourceConfig, { type, config: encode(config, dataType(type)) })),

    async readData(type: string, config: Value): Promise<Answer> {
      const request = { type, config: encode(config, dataType(type)), providerMeta, abilities };
      return answerOf(await send(rpc.readDataSource, request), dataType(type));
    },

    /** `stored` is the state as `version` of the type's schema had it. */
    async upgrade(type: string, version: number, stored: Value): Promise<Answer> {
      const request = { type, version: BigInt(version), stored: { json: Buffer.from(JSON.stringify(stored)) } };
      return answerOf(await send(rpc.upgradeResourceState, request), resourceType(type));
    },

    async read(type: string, { state, private: kept }: Instance): Promise<Answer> {
      const request = { type, state: encode(state, resourceType(type)), private: kept, providerMeta, abilities };
      return answerOf(await send(rpc.readResource, request), resourceType(type));
    },

    /** What it gives is only a start, for `read` to complete. */
    async import(type: string, id: string): Promise<Answer> {
      const { objects, diagnostics } = await send(rpc.importResourceState, { type, id, abilities });
      return answerOf({ ...objects.find((object) => object.type === type), diagnostics }, resourceType(type));
    },

    /** A `config` of null plans to destroy. */
    async plan(type: string, prior: Instance, config: Value): Promise<Plan> {
      if (config === null && !schemas.abilities?.plansDestroy)
        return { ...prior, state: null, problems: [], replacing: [] };
      const shape = resourceType(type);
      const response = await send(rpc.planResourceChange, {
        type,
        prior: encode(prior.state, shape),
        proposed: encode(propose(shape, prior.state, config), shape),
        config: encode(config, shape),
        private: prior.private,
        providerMeta,
        abilities,
      });
      return { ...answerOf(response, shape), replacing: response.replacing.map(pathOf) };
    },

    async apply(type: string, prior: Instance, planned: Instance, config: Value, timeout = 0): Promise<Answer> {
      const shape = resourceType(type);
      const request = {
        type,
        prior: encode(prior.state, shape),
        planned: encode(planned.state, shape),
        config: encode(config, shape),
        private: planned.private,
        providerMeta,
      };
      const response = await send(rpc.applyResourceChange, request, { changing: true, timeout });
      return answerOf(response, shape, "outcome-unknown");
    },

    /** Asks every running call to end early. */
    async stop() {
      stopped = true;
      await send(rpc.stopProvider, {});
    },
    wasStopped: () => stopped,
  };
}
