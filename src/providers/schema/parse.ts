// Reads a package's schema. A resource, function or type is parsed only when it is first asked for.
import { unpacked } from "../../formats/gzip.ts";
import { JsonScanner, ScanError } from "../../formats/json-scanner.ts";
import { checkSize, MAX_SCHEMA_BYTES } from "../../formats/limits.ts";
import { decodeText, positionAt } from "../../formats/text.ts";
import { cached } from "../../model/cached.ts";
import { StackstepError } from "../../model/errors.ts";
import { parseJson } from "../../model/json.ts";
import { PROVIDER_TYPE_PREFIX } from "../../model/urn.ts";
import { isObject, type Properties } from "../../model/values.ts";
import type { PackageSchema } from "../../ports/packages.ts";
import { functionShape, propertyShapes, resourceShape } from "./shapes.ts";
import { tokenKey } from "./tokens.ts";

const SECTIONS = ["resources", "functions", "types"];
/** Control characters too, such as the padding or the Ctrl-Z that some tools end a file with. */
const SPACE = /[\0- ]*/y;

/** Where a value lies in the text. A section has the places of its members too. */
interface Span {
  readonly start: number;
  readonly end: number;
  readonly fields?: Fields | undefined;
}
type Fields = ReadonlyMap<string, Span>;

const invalid = (cause: string) => new StackstepError("invalid-file", `This is not a Pulumi package schema: ${cause}`);

/** Takes JSON, gzipped or not. */
export async function parseSchema(input: string | Uint8Array): Promise<PackageSchema> {
  const name = "The schema";
  checkSize(input.length, name, MAX_SCHEMA_BYTES);
  const content = typeof input === "string" ? input : await unpacked(input, name, MAX_SCHEMA_BYTES);
  return indexSchema(decodeText(content, name));
}

function invalidAt(text: string, offset: number, cause: string): StackstepError {
  const { line, column } = positionAt(text, offset);
  return invalid(`at line ${line}, column ${column}, ${cause}`);
}

const isNull = (scanner: JsonScanner) => scanner.next === "n";

function scanFields(scanner: JsonScanner, sections: readonly string[] = []): Fields {
  if (scanner.next !== "{") throw scanner.error("expected a JSON object");
  const spans = new Map<string, Span>();
  for (const key of scanner.keys() as Iterable<string>) {
    const start = scanner.offset;
    const fields = sections.includes(key) && !isNull(scanner) ? scanFields(scanner) : undefined;
    spans.set(key, { start, end: fields ? scanner.offset : scanner.skip(), fields });
  }
  return spans;
}

function scanSchema(text: string): Fields {
  const scanner = new JsonScanner(text, SPACE);
  try {
    const top = scanFields(scanner, SECTIONS);
    scanner.checkEnd();
    return top;
  } catch (error) {
    throw error instanceof ScanError ? invalidAt(text, error.offset, error.message) : error;
  }
}

function parseSpan(text: string, { start, end }: Span): unknown {
  const value = parseJson(text.slice(start, end));
  if (value === undefined) throw invalidAt(text, start, "the value that starts here is not valid JSON");
  return value;
}

function remembered<T>(find: (token: string) => T | undefined): (token: string) => T | undefined {
  const found = new Map<string, T | undefined>();
  return (token) => cached(found, token, () => find(token));
}

export function indexSchema(text: string): PackageSchema {
  if (!/\S/.test(text)) throw invalid("the file is empty");
  const top = scanSchema(text);
  const read = (span: Span | undefined) => span && parseSpan(text, span);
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
    let byKey: Map<string, string> | undefined;
    return remembered((token) => {
      if (spans.has(token)) return shapeOf(token, readObject(spans.get(token)), typeSpec);
      byKey ??= new Map([...spans.keys()].reverse().map((full) => [tokenKey(full), full]));
      const full = byKey.get(tokenKey(token));
      return full === undefined ? undefined : shapeOf(full, readObject(spans.get(full)), typeSpec);
    });
  };
  const resource = members(resources, resourceShape);
  const provider = remembered((token) => resourceShape(token, readObject(top.get("provider")), typeSpec));
  const [resourceTokens, functionTokens] = [[...resources.keys()], [...functions.keys()]];
  return {
    name,
    version: typeof version === "string" && version ? version : undefined,
    terraform: Boolean(readObject(top.get("language")).terraform),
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
