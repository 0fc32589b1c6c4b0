// JSON in a URL's fragment: deflated, then in base64url.
import { fromUint8Array, toUint8Array } from "js-base64";
import { StackstepError } from "stackstep";

/** A short link can inflate a thousandfold, so reading stops here. */
export const MAX_UNPACKED_BYTES = 16 * 2 ** 20;

const tooLarge = () =>
  new StackstepError(
    "limit-exceeded",
    `A link can hold at most ${MAX_UNPACKED_BYTES / 2 ** 20} MB before compression.`,
  );

export async function pack(json: unknown): Promise<string> {
  const plain = new Blob([JSON.stringify(json)]);
  if (plain.size > MAX_UNPACKED_BYTES) throw tooLarge();
  const deflated = await new Response(plain.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  return fromUint8Array(new Uint8Array(deflated), true);
}

/** Resolves to nothing, and reads no further, once the stream proves longer than `limit` bytes. */
export async function readWithin(stream: ReadableStream<Uint8Array<ArrayBuffer>>, limit: number) {
  const reader = stream.getReader();
  const chunks: BlobPart[] = [];
  for (let size = 0; size <= limit; ) {
    const { value } = await reader.read();
    if (!value) return new Blob(chunks);
    chunks.push(value);
    size += value.length;
  }
  await reader.cancel();
  return undefined;
}

export async function unpack(packed: string): Promise<unknown> {
  try {
    const deflated = new Blob([toUint8Array(packed)]);
    const plain = await readWithin(
      deflated.stream().pipeThrough(new DecompressionStream("deflate")),
      MAX_UNPACKED_BYTES,
    );
    if (plain) return JSON.parse(await plain.text());
  } catch (cause) {
    throw new StackstepError("invalid-file", "This link is damaged. It may have been cut short when it was copied.", {
      cause,
    });
  }
  throw tooLarge();
}
