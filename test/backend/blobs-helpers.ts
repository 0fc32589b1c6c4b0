// Texts and numbers in a blob store.
export const bytes = (text) => new TextEncoder().encode(text);
export const textAt = async (store, key) => new TextDecoder().decode((await store.get(key)).bytes);
export const keysIn = async (store, prefix = "") => (await store.list(prefix)).blobs.map(({ key }) => key);

/** Adds one to the number at `key`, however many others are doing the same. */
export async function increment(store, key) {
  for (;;) {
    const old = await store.get(key);
    const next = bytes(String(Number(old ? new TextDecoder().decode(old.bytes) : 0) + 1));
    if (await store.put(key, next, old ? { ifMatch: old.etag } : { ifAbsent: true })) return;
  }
}
