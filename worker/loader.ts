// Runs first in the ready-built worker, and loads its scripts as they are needed. See scripts/build/worker.ts.
type Factory = (exports: object, load: (path: string) => object) => void;

declare function importScripts(url: string): void;

const factories = new Map<string, Factory>();
const loaded = new Map<string, object>();
let urls: readonly string[] = [];

function load(path: string): object {
  const name = path.replace("./", "");
  const known = loaded.get(name);
  if (known) return known;
  if (!factories.has(name)) importScripts(urls[Number.parseInt(name, 10)] as string);
  const exports = {};
  loaded.set(name, exports);
  try {
    (factories.get(name) as Factory)(exports, load);
  } catch (error) {
    // A script that it needs did not arrive. The next use tries again.
    loaded.delete(name);
    throw error;
  }
  return exports;
}

Object.assign(globalThis, { stackstepDefine: (name: string, factory: Factory) => factories.set(name, factory) });

// The page's first message holds the URL of each script, at the number that is its name.
addEventListener(
  "message",
  (event) => {
    urls = event.data;
    load("main.js");
  },
  { once: true },
);
