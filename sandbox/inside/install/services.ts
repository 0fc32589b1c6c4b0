// The built-in packages. `require` cannot wait for the network, so their services are loaded by the names in the code.
import { cached } from "../../../src/model/cached.ts";
import { type FetchedPart, MAIN_PART, type Manifest, type Pack, type Supplier, unzipped } from "../../protocol.ts";
import { addScript, isFile } from "../disk.ts";
import { load, made } from "../modules/loader.ts";
import { unpackedAhead } from "../modules/resolve.ts";
import { SandboxError } from "../problems.ts";

const indexOf = (name: string, service: string) => `/node_modules/${name}/${service}/index.js`;

/** A package's index requires all its services. This stands for one until it is loaded, as it may be for an answer. */
function notLoaded(name: string, service: string): object {
  function loaded(): object {
    if (!made.has(indexOf(name, service))) return load(indexOf(name, service)) as object;
    const message = `The service \`${service}\` of ${name} is not loaded, as no file names it. Add \`import "${name}/${service}"\``;
    throw new SandboxError("not-found", message);
  }
  return new Proxy(
    {},
    {
      get: (_, key) =>
        key === "__esModule" || (typeof key === "symbol" || key === "then" ? undefined : Reflect.get(loaded(), key)),
    },
  );
}

const known = new Set<string>();

const opened = async (blob: Blob): Promise<Pack> => JSON.parse(await unzipped(blob));

const openedParts = new Map<string, Promise<Pack>>();
export const openPart = ({ name, part, blob }: FetchedPart): Promise<Pack> =>
  cached(openedParts, `${name}/${part}`, () => opened(blob)).catch(() => opened(blob));

export function unpack(pack: Pack): Pack {
  for (const [file, text] of Object.entries(pack.files)) {
    const path = `/node_modules/${file}`;
    if (known.delete(path)) made.delete(path);
    addScript(path, text);
  }
  return pack;
}

export async function installBuiltIn(
  name: string,
  words: ReadonlySet<string> | "all",
  supplier: Supplier,
): Promise<void> {
  const { services } = supplier.manifest.packages[name] as Manifest["packages"][string];
  unpackedAhead.delete(`/node_modules/${name}`);
  for (const service of services) {
    const index = indexOf(name, service);
    if (isFile(index)) continue;
    addScript(index, "");
    known.add(index);
    made.set(index, () => notLoaded(name, service));
  }
  const asked = new Set<string>();
  async function install(part: string): Promise<void> {
    if (asked.has(part)) return;
    asked.add(part);
    const pack = await openPart({ name, part, blob: await supplier.fetchPart(name, part) });
    await Promise.all(unpack(pack).needs.map(install));
  }
  await Promise.all([MAIN_PART, ...services.filter((service) => words === "all" || words.has(service))].map(install));
}

let adding = Promise.resolve();

/** Loads the services that an answer refers to, so that they register their types. It waits for earlier answers' too. */
export function addServices(packs: readonly Blob[] = []): Promise<void> {
  if (packs.length > 0) adding = adding.then(() => loadServices(packs));
  return adding;
}

async function loadServices(packs: readonly Blob[]): Promise<void> {
  const before = [...known];
  // The page does not know which are loaded already, or which package a tarball has replaced.
  const isLacking = ({ files }: Pack) => Object.keys(files).some((file) => known.has(`/node_modules/${file}`));
  for (const pack of await Promise.all(packs.map(opened))) if (isLacking(pack)) unpack(pack);
  for (const index of before) if (!known.has(index)) load(index);
}
