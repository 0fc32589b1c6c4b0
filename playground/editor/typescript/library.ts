// The declarations of the built-in packages. A service's are fetched when the code first names it.
import { type DeclarationPack, type EditorIndex, MAIN } from "./served.ts";

/** Reads one of the site's files. */
export type Fetch = (path: string) => Promise<Response>;

export const unzipped = async (response: Promise<Response>): Promise<Response> =>
  new Response((await response).body?.pipeThrough(new DecompressionStream("gzip")));

export class Library {
  /** By their path under node_modules. */
  readonly files = new Map<string, string>();
  readonly #index: EditorIndex;
  readonly #fetch: Fetch;
  readonly #loads = new Map<string, Promise<readonly string[]>>();

  constructor(index: EditorIndex, fetch: Fetch) {
    this.#index = index;
    this.#fetch = fetch;
  }

  async loadFor(texts: readonly string[]): Promise<void> {
    const words = new Set(texts.flatMap((text) => text.match(/\w+/g) ?? []));
    const used = Object.entries(this.#index.packages).filter(
      ([name]) => name === "@pulumi/pulumi" || texts.some((text) => text.includes(name)),
    );
    await Promise.all([this.#load(this.#index.base), ...used.map(([, { parts }]) => this.#loadPackage(parts, words))]);
  }

  async #loadPackage(parts: Readonly<Record<string, string>>, words: ReadonlySet<string>): Promise<void> {
    const asked = new Set<string>();
    const loadAll = async (names: readonly string[]): Promise<unknown> => {
      const fresh = names.filter((name) => !asked.has(name) && asked.add(name));
      return Promise.all(fresh.map(async (name) => loadAll(await this.#load(parts[name] as string))));
    };
    await loadAll([MAIN]);
    await loadAll(Object.keys(parts).filter((service) => words.has(service)));
  }

  /** Resolves to the services that it needs. One that fails is tried again when it is next asked for. */
  #load(path: string): Promise<readonly string[]> {
    const load = this.#loads.get(path) ?? this.#add(path);
    this.#loads.set(path, load);
    load.catch(() => this.#loads.delete(path));
    return load;
  }

  async #add(path: string): Promise<readonly string[]> {
    const pack: DeclarationPack = await (await unzipped(this.#fetch(path))).json();
    for (const [file, text] of Object.entries(pack.files))
      this.files.set(file, `${this.files.get(file) ?? ""}\n${text}`);
    return pack.needs;
  }
}
