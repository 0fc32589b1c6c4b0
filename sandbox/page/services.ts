// The SDK makes an object of a resource that an answer refers to only if the service of its type is loaded.
import { type Pack, unzipped } from "../protocol.ts";
import type { Site } from "./site.ts";

/** The package and service of each type in a URN. */
const TYPE_IN_URN = /(?:::|\$)(([a-z]+):([a-z\d]+)[./:])/g;

/** The function that it makes gives the packs to send with an answer. `own` is the type of the resource that asked. */
export function servicesFor(site: Site): (response: Uint8Array, own: string | undefined) => Promise<Blob[]> {
  const sent = new Set<string>();
  let last = Promise.resolve<Blob[]>([]);

  async function withNeeds(name: string, service: string): Promise<Blob[]> {
    if (sent.has(`${name}/${service}`)) return [];
    sent.add(`${name}/${service}`);
    const blob = await site.part(name, service);
    if (!blob) return [];
    const { needs }: Pack = JSON.parse(await unzipped(blob));
    return [blob, ...(await Promise.all(needs.map((other) => withNeeds(name, other)))).flat()];
  }

  return (response, own) => {
    const types = [...new TextDecoder().decode(response).matchAll(TYPE_IN_URN)].filter(
      ([, type = ""]) => !own?.startsWith(type),
    );
    const load = () => Promise.all(types.map(([, , name, service = ""]) => withNeeds(`@pulumi/${name}`, service)));
    // In turn, so that no answer overtakes the one that brings its service.
    last = last.then(load).then((packs) => packs.flat());
    return last;
  };
}
