// Packs and unpacks gzip, in a browser or in Node.
import { StackstepError } from "../model/errors.ts";
import { MAX_FILE_BYTES, MB } from "./limits.ts";
import { bytesIn } from "./streams.ts";

/** The length from which a record is gzipped. A journal says nearly the same of each resource, so it shrinks severalfold. */
export const WORTH_PACKING = 4096;

export const isGzip = (bytes: Uint8Array): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

function through({ readable, writable }: GenericTransformStream, bytes: Uint8Array): ReadableStream<Uint8Array> {
  const writer = writable.getWriter();
  // The reader hears of any fault.
  Promise.all([writer.write(bytes), writer.close()]).catch(() => {});
  return readable;
}

export const packed = (bytes: Uint8Array) =>
  bytesIn(through(new CompressionStream("gzip"), bytes), Infinity) as Promise<Uint8Array>;

/** Bytes that are not gzipped come back as they are. A small file can unpack a thousandfold, so it stops at `limit`. */
export async function unpacked(bytes: Uint8Array, name: string, limit = MAX_FILE_BYTES): Promise<Uint8Array> {
  if (!isGzip(bytes)) return bytes;
  const whole = await bytesIn(through(new DecompressionStream("gzip"), bytes), limit).catch((cause) => {
    throw new StackstepError("invalid-file", `${name} is a damaged gzip file, or was cut short`, { cause });
  });
  if (whole) return whole;
  throw new StackstepError("limit-exceeded", `${name} unpacks to over the size limit of ${limit / MB} MB`);
}
