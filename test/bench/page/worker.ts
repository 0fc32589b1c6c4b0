// The engine in a worker of the benchmark's own, with the scripted cloud beside it unless it is named "remote".
import { serveEngine } from "stackstep/worker";
import { Cloud } from "../../conformance/scripted/cloud.ts";
import { workload } from "../workloads.ts";

const cloud = new Cloud();
const written = { bytes: 0, commits: 0, requests: 0 };
let spec = { count: 0 };

const { put } = IDBObjectStore.prototype;
const { commit } = IDBTransaction.prototype;
IDBObjectStore.prototype.put = function (value, key) {
  written.bytes += value?.data?.byteLength ?? 0;
  return put.call(this, value, key);
};
IDBTransaction.prototype.commit = function () {
  written.commits++;
  return commit.call(this);
};

const { fetch: request } = self;
self.fetch = (...args) => {
  written.requests++;
  return request(...args);
};

const delayed = (method) => (request) =>
  new Promise((resolve) => setTimeout(resolve, spec.callMs)).then(() => method(request));
async function load() {
  const provider = cloud.provider(true);
  return spec.callMs ? { ...provider, check: delayed(provider.check), create: delayed(provider.create) } : provider;
}

const settled = (request, event) =>
  new Promise((resolve, reject) => {
    request.addEventListener(event, () => resolve(request.result));
    request.addEventListener("error", () => reject(request.error));
  });

const commands = {
  prepare(next) {
    spec = next;
    cloud.calls = [];
    Object.assign(written, { bytes: 0, commits: 0, requests: 0 });
  },
  written: () => written,
  /** So that the heap that is left is the engine's alone. */
  forget() {
    Object.assign(cloud, { objects: new Map(), created: new Map(), calls: [] });
  },
  /** The same bytes in bare strict commits. */
  async floor({ bytes, commits }) {
    const opening = indexedDB.open(`floor-${crypto.randomUUID()}`);
    opening.onupgradeneeded = () => opening.result.createObjectStore("records");
    const database = await settled(opening, "success");
    // Random, since ciphertext does not compress and the browser's store would shrink anything else.
    const data = Uint8Array.from({ length: Math.ceil(bytes / commits) }, () => Math.random() * 256).buffer;
    const start = performance.now();
    for (let i = 0; i < commits; i++) {
      const transaction = database.transaction("records", "readwrite", { durability: "strict" });
      transaction.objectStore("records").put(data, i);
      transaction.commit();
      await settled(transaction, "complete");
    }
    const ms = performance.now() - start;
    database.close();
    return ms;
  },
};

self.addEventListener("message", async ({ data, ports }) => {
  if (data?.command) ports[0].postMessage(await commands[data.command](data.argument));
});
serveEngine({
  host: self.name === "remote" ? undefined : { load },
  programs: { bench: (monitor) => workload(spec)(monitor) },
});
