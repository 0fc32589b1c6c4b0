// Reads a stream of bytes whose length nobody vouches for. Past `limit` it stops, and gives `undefined`.
export async function bytesIn(stream: ReadableStream<Uint8Array>, limit: number): Promise<Uint8Array | undefined> {
  const reader = stream.getReader();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  for (let size = 0; size <= limit; ) {
    const { done, value } = await reader.read();
    if (done) return new Uint8Array(await new Blob(chunks).arrayBuffer());
    chunks.push(value as Uint8Array<ArrayBuffer>);
    size += value.length;
  }
  await reader.cancel();
  return undefined;
}
