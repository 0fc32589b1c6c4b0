import { concatBytes } from "../model/bytes.ts";

/** Reads a stream of bytes whose length nobody vouches for. Past `limit` it stops, and gives `undefined`. */
export async function bytesIn(stream: ReadableStream<Uint8Array>, limit: number): Promise<Uint8Array | undefined> {
  const reader = stream.getReader();
  const chunks: Uint8Array[] = [];
  for (let size = 0; size <= limit; ) {
    const { done, value } = await reader.read();
    if (done) return concatBytes(chunks);
    chunks.push(value);
    size += value.length;
  }
  await reader.cancel();
  return undefined;
}
