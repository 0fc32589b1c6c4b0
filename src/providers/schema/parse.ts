import { decodeText, positionAt } from "../../formats/text.ts";
import { StackstepError } from "../../model/errors.ts";
import { PROVIDER_TYPE_PREFIX } from "../../model/urn.ts";
import { isObject, type Properties } from "../../model/values.ts";
import type { PackageSchema } from "../../ports/packages.ts";
import { type Fields, parseSpan, ScanError, type Span, scanDocument } from "./scan.ts";
import { functionShape, propertyShapes, resourceShape } from "./shapes.ts";
import { tokenKey } from "./tokens.ts";

const MAX_MEGABYTES = 256;
const MAX_BYTES = MAX_MEGABYTES * 2 ** 20;
const SECTIONS = ["resources", "functions", "types"];

const tooLarge = () => new StackstepError("limit-exceeded", `The schema is larger than ${MAX_MEGABYTES} MB`);
const invalid = (cause: string) => new StackstepError("invalid-file", `This is not a Pulumi package schema: ${cause}`);

/** Reads a package's schema: JSON, gzipped or not. A resource, function or type is parsed when first asked for. */
export async function parseSchema(input: string | Uint8Array): Promise<PackageSchema> {
  if (input.length > MAX_BYTES) throw tooLarge();
  const isGzip = typeof input !== "string" && input[0] === 0x1f && input[1] === 0x8b;
  return indexSchema(decodeText(isGzip ? await gunzip(input) : input, "The schema"));
}

async function gunzip(bytes: Uint8Array): Promise<Uint8Array> {
  const packed = new Blob([bytes as Uint8Array<ArrayBuffer>]).stream();
  const reader = packed.pipeThrough(new DecompressionStream("gzip")).getReader();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  for (let size = 0; size <= MAX_BYTES; ) {
    const { done, value } = await reader.read().catch(() => {
      throw invalid("its gzip data is damaged or cut short");
    });
    if (done) return new Uint8Array(await new Blob(chunks).arrayBuffer());
    chunks.push(value);
    size += value.length;
  }
  await reader.cancel();
  throw tooLarge();
}

function located<T>(text: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof ScanError)) throw error;
    const { line, column } = positionAt(text, error.offset);
    throw invalid(`at line ${line}, column ${column}, ${error.message}`);
  }
}

/** Remembers what it found. Misses are not kept, as an editor asks for every half-typed token. */
function remembered<T>(find: (token: string) => T | undefined): (token: string) => T | undefined {
  const found = new Map<string, T>();
  return (token) => {
    const value = found.get(token) ?? find(token);
    if (value !== undefined) found.set(token, value);
    return value;
  };
}

function resolver(members: Fields): (token: string) => string | undefined {
  let byKey: Map<string, string> | undefined;
  return (token) => {
    if (members.has(token)) return token;
    byKey ??= new Map([...members.keys()].reverse().map((full) => [tokenKey(full), full]));
    return byKey.get(tokenKey(token));
  };
}

export function indexSchema(text: string): PackageSchema {
  if (!/\S/.test(text)) throw invalid("the file is empty");
  const top = located(text, () => scanDocument(text, SECTIONS));
  const read = (span: Span | undefined) => span && located(text, () => parseSpan(text, span));
  const readObject = (span: Span | undefined): Properties => {
    const value = read(span);
    return isObject(value) ? value : {};
  };
  const [name, version] = [read(top.get("name")), read(top.get("version"))];
  if (typeof name !== "string" || !/^[^\s:]+$/.test(name)) throw invalid('it has no package "name"');
  if (![...SECTIONS, "provider"].some((section) => top.has(section))) {
    throw invalid('it has no "resources", "functions", "types" or "provider"');
  }
  const section = (key: string): Fields => top.get(key)?.fields ?? new Map();
  const [resources, functions, types] = [section("resources"), section("functions"), section("types")];
  const stray = [...resources.keys()].find((token) => !token.includes(":"));
  if (stray !== undefined) throw invalid(`${JSON.stringify(stray)} in "resources" is not a type token`);

  const typeSpec = remembered((token) => (types.has(token) ? readObject(types.get(token)) : undefined));
  const members = (spans: Fields, shapeOf: typeof resourceShape) => {
    const resolve = resolver(spans);
    return remembered((token) => {
      const full = resolve(token);
      return full === undefined ? undefined : shapeOf(full, readObject(spans.get(full)), typeSpec);
    });
  };
  const resource = members(resources, resourceShape);
  const provider = remembered((token) => resourceShape(token, readObject(top.get("provider")), typeSpec));
  const [resourceTokens, functionTokens] = [[...resources.keys()], [...functions.keys()]];
  return {
    name,
    version: typeof version === "string" && version ? version : undefined,
    resourceTokens: () => resourceTokens,
    functionTokens: () => functionTokens,
    resource: (token) => (token === PROVIDER_TYPE_PREFIX + name ? provider(token) : resource(token)),
    function: members(functions, functionShape),
    objectType: remembered((token) => {
      const spec = typeSpec(token);
      return spec && propertyShapes(spec.properties, spec.required, typeSpec);
    }),
  };
}
