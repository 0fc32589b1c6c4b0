// Tells what a file is from its name and its first bytes. The engine then reads it whole, and reports what is wrong.

export type FileKind = "program" | "config" | "state" | "schema" | "events" | "file";

export interface Sniffed {
  readonly kind: FileKind;
  /** Of a state: whose it is. */
  readonly stack?: { readonly project: string; readonly stack: string } | undefined;
}

const HEAD_BYTES = 256 * 1024;

/** Lenient, since the head may end inside a character. What matters here is ASCII, so UTF-16 only loses its zeros. */
const headText = (bytes: Uint8Array) =>
  new TextDecoder()
    .decode(bytes)
    .replaceAll("\0", "")
    .replace(/^[\uFFFD\s]+/, "");

/** The keys of the outermost object, as far as the text goes. */
function topKeys(json: string): Set<string> {
  const keys = new Set<string>();
  let depth = 0;
  for (const [token, key, colon] of json.matchAll(/"([^"\\]*(?:\\.[^"\\]*)*)"(\s*:)?|[{}[\]]/g)) {
    if (key === undefined) depth += token === "{" || token === "[" ? 1 : -1;
    else if (depth === 1 && colon) keys.add(key.toLowerCase());
  }
  return keys;
}

function jsonKind(text: string): FileKind {
  const keys = topKeys(text);
  const has = (...names: string[]) => names.some((name) => keys.has(name));
  if (has("deployment", "checkpoint", "latest", "manifest")) return "state";
  if ([...keys].some((key) => key.endsWith("event")) && has("sequence", "timestamp")) return "events";
  if (has("runtime")) return "program";
  if (has("meta", "language", "types", "provider", "functions") || text.includes('"inputProperties"')) return "schema";
  return has("resources", "variables", "outputs") ? "program" : "file";
}

function yamlKind(name: string, text: string): FileKind {
  if (/^(runtime|resources|variables|outputs):/m.test(text)) return "program";
  if (/^Pulumi\..+\.ya?ml$/i.test(name) || /^(encryptionsalt|secretsprovider):/m.test(text)) return "config";
  return /^Pulumi\.ya?ml$/i.test(name) ? "program" : "file";
}

export async function sniff(file: File): Promise<Sniffed> {
  const bytes = new Uint8Array(await file.slice(0, HEAD_BYTES).arrayBuffer());
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) return { kind: /\.(tar\.gz|tgz)$/i.test(file.name) ? "file" : "schema" };
  const text = headText(bytes);
  const kind = text.startsWith("{") ? jsonKind(text) : yamlKind(file.name, text);
  const [, stack, project] = (kind === "state" && /"urn":\s*"urn:pulumi:([^":]+)::([^":]+)::/.exec(text)) || [];
  return { kind, stack: stack && project ? { project, stack } : undefined };
}
