// Tells what a file is from its name and its first bytes. The engine then reads it whole, and reports what is wrong.

import { decodeText } from "stackstep";
import { isScript } from "../editor/file-kinds.ts";

export type FileKind = "program" | "config" | "state" | "schema" | "events" | "file";

export interface Sniffed {
  readonly kind: FileKind;
  /** Of a state: whose it is. */
  readonly stack?: { readonly project: string; readonly stack: string } | undefined;
}

const HEAD_BYTES = 256 * 1024;

/** The first bytes that a gzipped file unpacks to. */
async function unpackedHead(file: File): Promise<Blob> {
  const reader = file.stream().pipeThrough(new DecompressionStream("gzip")).getReader();
  let head = new Blob();
  while (head.size < HEAD_BYTES) {
    const chunk = await reader.read().catch(() => undefined);
    if (!chunk?.value) return head;
    head = new Blob([head, chunk.value]);
  }
  reader.cancel().catch(() => {});
  return head;
}

const headOf = async (content: Blob) => new Uint8Array(await content.slice(0, HEAD_BYTES).arrayBuffer());

/** The keys of the outermost object, as far as the text goes. JSON is YAML, whose parser reads on past a mistake. */
async function topKeys(json: string): Promise<Set<string>> {
  const { isMap, parseDocument } = await import("yaml");
  // That parser takes a lone carriage return for text, and is slow to complain of each later line of a log.
  const [first = ""] = json.replaceAll("\r", "\n").split(/\}\n+\{/, 1);
  const { contents } = parseDocument(first, { uniqueKeys: false, prettyErrors: false });
  return new Set(isMap(contents) ? contents.items.map(({ key }) => String(key).toLowerCase()) : []);
}

async function jsonKind(text: string): Promise<FileKind> {
  const keys = await topKeys(text);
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

async function sniffText(name: string, head: Uint8Array): Promise<Sniffed> {
  const text = decodeText(head, name, { lenient: true }).trimStart();
  const kind = text.startsWith("{") ? await jsonKind(text) : yamlKind(name, text);
  const [, stack, project] = (kind === "state" && /"urn":\s*"urn:pulumi:([^":]+)::([^":]+)::/.exec(text)) || [];
  return { kind, stack: stack && project ? { project, stack } : undefined };
}

export async function sniff(file: File): Promise<Sniffed> {
  if (isScript(file.name) || /^(package|package-lock|tsconfig)\.json$/.test(file.name)) return { kind: "file" };
  const head = await headOf(file);
  if (head[0] !== 0x1f || head[1] !== 0x8b) return sniffText(file.name, head);
  if (/\.(tar\.gz|tgz)$/i.test(file.name)) return { kind: "file" };
  // Only states and schemas open gzipped.
  const inside = await sniffText(file.name, await headOf(await unpackedHead(file)));
  return inside.kind === "state" ? inside : { kind: "schema" };
}
