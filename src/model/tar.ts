// The tar stream that Pulumi hashes an archive by: mode 0600, no owners and no times.

export interface ArchiveEntry {
  readonly name: string;
  readonly bytes: Uint8Array;
}

const BLOCK = 512;
const utf8 = (text: string) => new TextEncoder().encode(text);

function record(name: string, prefix: string, kind: "0" | "x", body: Uint8Array): Uint8Array[] {
  const header = new Uint8Array(BLOCK);
  const put = (at: number, text: string) => header.set(utf8(text), at);
  const octal = (at: number, digits: number, value: number) => put(at, value.toString(8).padStart(digits, "0"));
  put(0, name.slice(0, 100));
  // A name that is cut short must not look like a folder's.
  if (name.length > 100 && name[99] === "/") header[name.slice(0, 100).replace(/\/+$/, "").length] = 0;
  octal(100, 7, kind === "0" ? 0o600 : 0);
  octal(124, 11, body.length);
  octal(136, 11, 0);
  for (const at of kind === "0" ? [108, 116, 329, 337] : [108, 116]) octal(at, 7, 0);
  put(148, `        ${kind}`);
  put(257, "ustar\u000000");
  put(345, prefix);
  const checksum = header.reduce((sum, byte) => sum + byte, 0);
  octal(148, 6, checksum);
  header[154] = 0;
  return [header, body, new Uint8Array(-body.length & (BLOCK - 1))];
}

function fileRecords({ name, bytes }: ArchiveEntry): Uint8Array[] {
  const ascii = (text: string) => text.replace(/[^\p{ASCII}]/gu, "");
  if (ascii(name) === name) {
    if (name.length <= 100) return record(name, "", "0", bytes);
    const cut = name.lastIndexOf("/", 155);
    if (cut > 0 && name.length - cut <= 101) return record(name.slice(cut + 1), name.slice(0, cut), "0", bytes);
  }
  // Any other name goes in a PAX record, which starts with its own length.
  const rest = utf8(` path=${name}\n`).length;
  const length = rest + String(rest + String(rest).length).length;
  const paxName = ascii(name.replace(/[^/]*$/, "PaxHeaders.0/$&"))
    .slice(0, 100)
    .replace(/\/+$/, "");
  return [...record(paxName, "", "x", utf8(`${length} path=${name}\n`)), ...record(ascii(name), "", "0", bytes)];
}

/** Of two entries with one name, the first is kept. */
export function tarChunks(entries: readonly ArchiveEntry[]): Uint8Array[] {
  const seen = new Set<string>();
  const unique = entries.filter(({ name }) => !seen.has(name) && seen.add(name));
  return [...unique.flatMap(fileRecords), new Uint8Array(2 * BLOCK)];
}
