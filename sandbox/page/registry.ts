// Packages from an npm registry: agreed to, checked against their integrity hashes, and kept in the browser's cache.
import { cached } from "../../src/model/cached.ts";
import { messageOf } from "../../src/model/errors.ts";
import { parseJson } from "../../src/model/json.ts";
import { isObject, own } from "../../src/model/values.ts";
import { matchesIntegrity } from "../integrity.ts";
import type { Download, Wanted } from "../protocol.ts";
import { everySecond } from "./frame.ts";
import type { PackageRegistry } from "./options.ts";

/** Each entry is a tarball, under the name and range that it was chosen for, with its hash in a header. */
const CACHE = "stackstep-packages-1";
const INTEGRITY = "x-integrity";
export const MAX_TARBALL_MEGABYTES = 200;
/** Later runs share a download that is under way, so one that hangs must end. */
const SILENT_SECONDS = 60;
const NAME = /^(@[a-z\d~-][\w.~-]*\/)?[a-z\d~-][\w.~-]*$/i;

interface Listing {
  readonly "dist-tags"?: Readonly<Record<string, string>>;
  readonly versions?: Readonly<
    Record<string, { readonly dist?: { readonly tarball: string; readonly integrity?: string } }>
  >;
}

async function versionFor(range: string, { versions = {}, "dist-tags": tags = {} }: Listing) {
  const { default: maxSatisfying } = await import("semver/ranges/max-satisfying.js");
  // As npm does, prefer the one that is tagged as the latest.
  const version =
    own(tags, range) ?? maxSatisfying([tags.latest ?? ""], range) ?? maxSatisfying(Object.keys(versions), range);
  return version ? own(versions, version) : undefined;
}

async function get(url: URL, accept: string): Promise<Blob> {
  const controller = new AbortController();
  const { signal } = controller;
  const giveUp = (why: string) => controller.abort(new Error(why));
  let [size, silence] = [0, 0];
  const stopWatching = everySecond(() => {
    if (++silence > SILENT_SECONDS) giveUp(`the registry was silent for ${SILENT_SECONDS} seconds`);
  });
  const watched = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      [size, silence] = [size + chunk.length, 0];
      if (size <= MAX_TARBALL_MEGABYTES * 1024 * 1024) next.enqueue(chunk);
      else giveUp(`it is larger than the limit of ${MAX_TARBALL_MEGABYTES} MB`);
    },
  });
  try {
    const response = await fetch(url, {
      headers: { accept },
      credentials: "omit",
      referrerPolicy: "no-referrer",
      signal,
    });
    if (response.status === 404) throw new Error("the registry does not have it");
    if (!response.ok) throw new Error(`the registry answered ${response.status}`);
    const body = await new Response(response.body?.pipeThrough(watched)).blob();
    signal.throwIfAborted();
    return body;
  } catch (error) {
    if (signal.aborted) throw signal.reason;
    // The program is told this, and the rest of the address may hold a token.
    throw error instanceof TypeError ? new Error(`${url.origin} cannot be reached, or sends no CORS headers`) : error;
  } finally {
    stopWatching();
  }
}

export function openRegistry(registry: PackageRegistry) {
  const base = () => new URL(String(registry.url).replace(/\/?$/, "/"), document.baseURI);
  const keyOf = ({ name, range }: Wanted) => new URL(`${name}?${encodeURIComponent(range)}`, base()).href;
  const agreed = new Set<string>();
  const underWay = new Map<string, Promise<Blob>>();

  async function fromCache(wanted: Wanted): Promise<Blob | undefined> {
    const response = await caches.match(keyOf(wanted), { cacheName: CACHE });
    const tarball = await response?.blob();
    const integrity = wanted.integrity ?? response?.headers.get(INTEGRITY) ?? "";
    return tarball && (await matchesIntegrity(tarball, integrity)) ? tarball : undefined;
  }

  async function fromRegistry(wanted: Wanted): Promise<Blob> {
    const listing = await get(new URL(wanted.name.replace("/", "%2f"), base()), "application/vnd.npm.install-v1+json");
    const parsed = parseJson(await listing.text());
    if (!isObject(parsed) || !isObject(parsed.versions))
      throw new Error("the registry's answer is no list of versions");
    const { dist } = (await versionFor(wanted.range, parsed as Listing)) ?? {};
    if (!dist) throw new Error(`the registry has no version that matches ${wanted.range}`);
    const integrity = wanted.integrity ?? dist.integrity;
    if (!integrity) throw new Error("the registry gives no integrity hash for it");
    // A mirror may list the tarballs of its source, and only this registry was agreed to.
    const listed = new URL(dist.tarball, base());
    const url =
      listed.origin === base().origin
        ? listed
        : new URL(`${wanted.name}/-/${listed.pathname.split("/").pop()}`, base());
    const tarball = await get(url, "*/*");
    if (!(await matchesIntegrity(tarball, integrity))) throw new Error("its tarball does not match its integrity hash");
    const entry = new Response(tarball, { headers: { [INTEGRITY]: integrity } });
    // With a full disk, or storage turned off, the package still works.
    await caches
      .open(CACHE)
      .then((cache) => cache.put(keyOf(wanted), entry))
      .catch(() => {});
    return tarball;
  }

  /** A run asks for the project's packages first, and then for those that they depend on. */
  function forOneRun(signal: AbortSignal | undefined) {
    let mayDownload = false;
    return async (list: readonly Wanted[]): Promise<Download[]> => {
      const kept = await Promise.all(list.map((wanted) => fromCache(wanted).catch(() => undefined)));
      const missing = list.filter((wanted, index) => !kept[index] && NAME.test(wanted.name));
      const unasked = missing.filter((wanted) => !agreed.has(keyOf(wanted)));
      if (!mayDownload && missing.length > 0 && !signal?.aborted) {
        mayDownload =
          unasked.length === 0 || (await registry.agree(unasked.map(({ name, range }) => ({ name, range })))) === true;
      }
      return Promise.all(
        list.map(async (wanted, index): Promise<Download> => {
          const [key, tarball] = [keyOf(wanted), kept[index]];
          if (tarball) return { tarball };
          if (!NAME.test(wanted.name)) return { refusal: "no package can have that name" };
          if (!mayDownload && !agreed.has(key)) return { refusal: "its download was not agreed to" };
          agreed.add(key);
          const id = `${key} ${wanted.integrity}`;
          return cached(underWay, id, () => fromRegistry(wanted).finally(() => underWay.delete(id))).then(
            (tarball) => ({ tarball }),
            (error) => ({ refusal: messageOf(error) }),
          );
        }),
      );
    };
  }

  return { forOneRun };
}
