// Packages from an npm registry: agreed to, checked against their integrity hashes, and kept in the browser's cache.
import { cached } from "../../src/model/cached.ts";
import { messageOf } from "../../src/model/errors.ts";
import { own } from "../../src/model/values.ts";
import { matchesIntegrity } from "../integrity.ts";
import type { Download, Wanted } from "../protocol.ts";
import type { PackageRegistry } from "./options.ts";

/** Each entry is a tarball, under the name and range that it was chosen for, with its hash in a header. */
const CACHE = "stackstep-packages-1";
const INTEGRITY = "x-integrity";
const MAX_MEGABYTES = 200;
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

export function openRegistry(registry: PackageRegistry) {
  const base = () => new URL(String(registry.url).replace(/\/?$/, "/"), document.baseURI);
  const keyOf = ({ name, range }: Wanted) => new URL(`${name}?${encodeURIComponent(range)}`, base()).href;
  const agreed = new Set<string>();
  const underWay = new Map<string, Promise<Blob>>();

  async function get(url: URL, accept: string): Promise<Response> {
    const response = await fetch(url, { headers: { accept }, credentials: "omit", referrerPolicy: "no-referrer" });
    if (response.status === 404) throw new Error("the registry does not have it");
    if (!response.ok) throw new Error(`the registry answered ${response.status}`);
    let size = 0;
    const limit = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, next) {
        size += chunk.length;
        if (size > MAX_MEGABYTES * 1024 * 1024) throw new Error(`it is larger than the limit of ${MAX_MEGABYTES} MB`);
        next.enqueue(chunk);
      },
    });
    return new Response(response.body?.pipeThrough(limit));
  }

  async function fromCache(wanted: Wanted): Promise<Blob | undefined> {
    const response = await caches.match(keyOf(wanted), { cacheName: CACHE });
    const tarball = await response?.blob();
    const integrity = wanted.integrity ?? response?.headers.get(INTEGRITY) ?? "";
    return tarball && (await matchesIntegrity(tarball, integrity)) ? tarball : undefined;
  }

  async function fromRegistry(wanted: Wanted): Promise<Blob> {
    const listing = await get(new URL(wanted.name.replace("/", "%2f"), base()), "application/vnd.npm.install-v1+json");
    const { dist } = (await versionFor(wanted.range, await listing.json())) ?? {};
    if (!dist) throw new Error(`the registry has no version that matches ${wanted.range}`);
    const integrity = wanted.integrity ?? dist.integrity;
    if (!integrity) throw new Error("the registry gives no integrity hash for it");
    // A mirror may list the tarballs of its source, and only this registry was agreed to.
    const listed = new URL(dist.tarball, base());
    const url =
      listed.origin === base().origin
        ? listed
        : new URL(`${wanted.name}/-/${listed.pathname.split("/").pop()}`, base());
    const tarball = await (await get(url, "*/*")).blob();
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
            (error) => ({ refusal: error instanceof TypeError ? `${base()} cannot be reached` : messageOf(error) }),
          );
        }),
      );
    };
  }

  return { forOneRun };
}
