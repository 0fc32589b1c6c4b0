// Where a schema's file comes from, and the excerpt of it that an editor gets.
import type { PackageSummary, SchemaExcerpt, SchemaSource } from "../../api/schemas.ts";
import { labelOf } from "../../backend/errors.ts";
import { MAX_FILE_BYTES, MB } from "../../formats/limits.ts";
import { bytesIn } from "../../formats/streams.ts";
import { messageOf, StackstepError } from "../../model/errors.ts";
import { setOwn } from "../../model/values.ts";
import type { MemberShape, PackageSchema, PropertyShapes, TypeShape } from "../../ports/packages.ts";
import { catalogued, catalogueSummaries } from "../../providers/catalogue/catalogue.ts";
import { currentSettings } from "../config.ts";
import { contentOf } from "../state/import.ts";
import { selectByName, type Workspace } from "../workspace.ts";
import { connectRemote } from "./remote.ts";

function parsedUrl(url: string): URL | undefined {
  try {
    return new URL(url, globalThis.location?.href);
  } catch {
    return undefined;
  }
}

/** Compared by parts, so that `https://a.example` does not allow `https://a.example.net`. */
function isUnder(url: URL, prefix: URL | undefined): boolean {
  if (!prefix || url.origin !== prefix.origin || !/^https?:$/.test(url.protocol)) return false;
  const folder = prefix.pathname.replace(/\/?$/, "/");
  return !/%2f|%5c/i.test(url.pathname) && (url.pathname === prefix.pathname || url.pathname.startsWith(folder));
}

async function download(address: string, allowed: readonly string[], signal: AbortSignal): Promise<Uint8Array> {
  const url = parsedUrl(address);
  if (!url) throw new StackstepError("invalid-argument", "The schema's address is not a URL");
  // A query may hold a token.
  const shown = url.origin + url.pathname;
  if (!allowed.some((prefix) => isUnder(url, parsedUrl(prefix))))
    throw new StackstepError("unauthorized", `${shown} is not under any of the engine's schemaOrigins`);
  const unreachable = (error: unknown) => {
    signal.throwIfAborted();
    const causes = "The server may be down, may not allow this origin by CORS, or may have redirected";
    throw new StackstepError(
      "not-found",
      `Could not fetch ${shown} (${messageOf(error).replaceAll(url.href, shown)}). ${causes}`,
    );
  };
  // A redirect could lead outside the allowed prefixes.
  const response = await fetch(url, { redirect: "error", signal }).catch(unreachable);
  if (!response.ok) throw new StackstepError("not-found", `${shown} answered with the status ${response.status}`);
  // Nothing is read of a file that says it is too large.
  const limit = Number(response.headers.get("content-length")) > MAX_FILE_BYTES ? -1 : MAX_FILE_BYTES;
  const bytes = await bytesIn(response.body ?? new Blob().stream(), limit).catch(unreachable);
  if (bytes) return bytes;
  throw new StackstepError("limit-exceeded", `The schema is over the size limit of ${MAX_FILE_BYTES / MB} MB`);
}

export async function schemaFile(workspace: Workspace, source: SchemaSource, allowed: readonly string[]) {
  if (source && "file" in source) return contentOf(source.file, "The schema");
  if (source && "url" in source)
    return workspace.lifetime.cancellable(undefined, ({ signal }) => download(source.url, allowed, signal));
  if (!source?.from)
    throw new StackstepError("invalid-argument", "A schema comes from a file, a url, or a package and a stack");
  const selection = await selectByName(workspace, source.from);
  if (selection.stored.mode !== "real")
    throw new StackstepError(
      "wrong-mode",
      `The stack ${labelOf(source.from)} is simulated, so it has no providers to ask`,
    );
  const remote = await connectRemote(selection, await currentSettings(selection));
  const asking = remote.schema(source.package, source.version);
  const file = await workspace.lifetime.closing.race(asking).finally(() => remote.close());
  if (file === undefined) throw new StackstepError("not-found", `No provider gave a schema for ${source.package}`);
  return file;
}

export const withCatalogue = (listed: readonly PackageSummary[]): PackageSummary[] => [
  ...listed,
  ...catalogueSummaries().filter(({ name }) => !listed.some((summary) => summary.name === name)),
];

/** The user's own schema wins over the catalogue, but a Terraform provider's only for its own tokens. */
export async function excerptFor(name: string, own: PackageSchema | undefined, tokens: readonly string[]) {
  const isBeside = own?.terraform && tokens.length > 0 && !tokens.some((t) => own.resource(t) ?? own.function(t));
  const schema = own && !isBeside ? own : ((await catalogued(name)) ?? own);
  await Promise.all(tokens.map((token) => schema?.load?.(token)));
  return schema && excerptOf(schema, tokens);
}

function excerptOf(schema: PackageSchema, tokens: readonly string[]): SchemaExcerpt {
  const shapes = new Set<TypeShape>();
  const need = (properties: PropertyShapes) => {
    for (const { type } of Object.values(properties)) shapes.add(type);
  };
  function members(find: (token: string) => MemberShape | undefined): Record<string, MemberShape> {
    const found: Record<string, MemberShape> = {};
    for (const token of tokens) {
      const member = find(token);
      if (!member) continue;
      for (const key of [token, member.token]) setOwn(found, key, member);
      need(member.inputs);
      need(member.outputs);
    }
    return found;
  }
  const [resources, functions] = [
    members((token) => schema.resource(token)),
    members((token) => schema.function(token)),
  ];

  const objectTypes: Record<string, PropertyShapes> = {};
  // A Set's iterator also visits what is added while it runs.
  for (const shape of shapes) {
    if ("element" in shape) shapes.add(shape.element);
    else if (shape.kind === "union") for (const option of shape.options) shapes.add(option);
    else if (shape.kind === "object" && !Object.hasOwn(objectTypes, shape.token)) {
      const properties = schema.objectType(shape.token);
      if (properties) setOwn(objectTypes, shape.token, properties);
      need(properties ?? {});
    }
  }
  const { name, version, advisory } = schema;
  const lists = { resourceTokens: schema.resourceTokens(), functionTokens: schema.functionTokens() };
  return { name, version, ...(advisory && { advisory }), ...lists, resources, functions, objectTypes };
}
