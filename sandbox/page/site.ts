// The sandbox's files on the host's own site. Each is fetched once, when a program first needs it.
import { cached } from "../../src/model/cached.ts";
import { messageOf, StackstepError } from "../../src/model/errors.ts";
import { own } from "../../src/model/values.ts";
import { MAIN_PART, type Manifest, PROTOCOL, partPath } from "../protocol.ts";

export type Site = ReturnType<typeof siteAt>;

export function siteAt(folder: string | URL) {
  const urlOf = (path: string) => new URL(path, new URL(String(folder).replace(/\/?$/, "/"), document.baseURI));
  const fetched = new Map<string, Promise<unknown>>();

  const load = <T>(path: string, read: (response: Response) => Promise<T>, cache: RequestCache = "no-cache") =>
    cached(fetched, path, async () => {
      try {
        const response = await fetch(urlOf(path), { cache });
        if (!response.ok) throw new Error(`the server answered ${response.status}`);
        return await read(response);
      } catch (cause) {
        fetched.delete(path);
        const message = `Cannot load ${urlOf(path)}: ${messageOf(cause)}. The site must serve Stackstep's dist/sandbox there`;
        throw new StackstepError("not-found", message, { cause });
      }
    }) as Promise<T>;

  const manifest = () =>
    load("index.json", async (response) => {
      const manifest: Manifest = await response.json();
      if (manifest.protocol !== PROTOCOL) throw new Error("it is from another release than the page");
      return manifest;
    });

  return {
    frameUrl: () => urlOf("frame.html"),
    script: () => load("inside.js", (response) => response.text()),
    manifest,
    compiler: async () => load((await manifest()).compiler, (response) => response.blob(), "default"),
    /** `undefined` if there is no such part. */
    async part(name: string, part: string): Promise<Blob | undefined> {
      const found = own((await manifest()).packages, name);
      if (!found || (part !== MAIN_PART && !found.services.includes(part))) return undefined;
      return load(partPath(name, found.version, part), (response) => response.blob(), "default");
    },
  };
}
