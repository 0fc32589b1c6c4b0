// Unpacks a gzipped file, in a browser or in Node.
import { StackstepError } from "../model/errors.ts";
import { MAX_FILE_BYTES, MB } from "./limits.ts";

export const isGzip = (bytes: Uint8Array): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

/** Bytes that are not gzipped come back as they are. A small file can unpack a thousandfold, so it stops at `limit`. */
export async function unpacked(bytes: Uint8Array, name: string, limit = MAX_FILE_BYTES): Promise<Uint8Array> {
  if (!isGzip(bytes)) return bytes;
  const packed = new Blob([bytes as Uint8Array<ArrayBuffer>]).stream();
  const reader = packed.pipeThrough(new DecompressionStream("gzip")).getReader();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  for (let size = 0; size <= limit; ) {
    const { done, value } = await reader.read().catch((cause) => {
      throw new StackstepError("invalid-file", `${name} is a damaged gzip file, or was cut short`, { cause });
    });
    if (done) return new Uint8Array(await new Blob(chunks).arrayBuffer());
    chunks.push(value);
    size += value.length;
  }
  await reader.cancel();
  throw new StackstepError("limit-exceeded", `${name} unpacks to over the size limit of ${limit / MB} MB`);
}
