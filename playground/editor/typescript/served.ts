// What the site serves for the TypeScript editor, beside the sandbox's own files.

export const EDITOR_INDEX = "editor/index.json";

export interface EditorIndex {
  /** The path of TypeScript itself, as a gzipped script. */
  readonly compiler: string;
  /** The path of the declarations that every program has: JavaScript's and Node's. */
  readonly base: string;
  /** A package's `parts` are the paths of its declarations, by service, and under `MAIN` those of no service. */
  readonly packages: Readonly<Record<string, { readonly version: string; readonly parts: Record<string, string> }>>;
}

export const MAIN = "";
export const LIB_FOLDER = "typescript/lib";

/** Served as gzipped JSON. */
export interface DeclarationPack {
  /** Text to add to the end of each file, by its path under node_modules. Services share their files of types. */
  readonly files: Readonly<Record<string, string>>;
  /** The other services that it refers to. */
  readonly needs: readonly string[];
}
