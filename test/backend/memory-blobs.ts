// A blob store in memory, with a clock of its own. `around(call, act)` takes the place of each call.
export function memoryBlobs() {
  const files = new Map();
  const clock = { ahead: 0 };
  const now = () => Date.now() + clock.ahead;
  let writes = 0;
  const store = {
    get: (key) => files.get(key),
    put(key, bytes, condition) {
      const etag = files.get(key)?.etag;
      if (condition && ("ifAbsent" in condition ? etag !== undefined : etag !== condition.ifMatch)) return undefined;
      files.set(key, { bytes: bytes.slice(), etag: `etag-${++writes}`, modified: now() });
      return files.get(key).etag;
    },
    list(prefix) {
      const keys = [...files.keys()].filter((key) => key.startsWith(prefix)).sort();
      return {
        blobs: keys.map((key) => ({ key, etag: files.get(key).etag, modified: files.get(key).modified })),
        now: now(),
      };
    },
    remove: (key) => void files.delete(key),
  };
  const connect = (around = (_call, act) => act()) =>
    Object.fromEntries(
      Object.entries(store).map(([method, act]) => [
        method,
        async (...args) => around({ method, key: args[0] }, () => act(...args)),
      ]),
    );
  const text = (key) => new TextDecoder().decode(files.get(key).bytes);
  return { files, clock, connect, text };
}
