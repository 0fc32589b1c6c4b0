// Runs a session's TypeScript program in the sandbox, which loads on first use, and keeps what its packages need.
import type { Engine } from "stackstep";
import type { Sandbox, TypeScriptProject } from "stackstep/typescript";
import { PROJECT_FILE } from "../editor/file-kinds.ts";
import { codeOf, filesOf } from "../scene/draft.ts";
import { importsOf } from "../scene/program-text.ts";
import { registryUrl, sandboxUrl } from "../site.ts";
import type { StackDraft } from "./drafts.ts";

/** The folder, among a program's files, of the npm packages that were dropped in. */
export const TARBALLS = "tarballs/";

/** Of a large schema, only the members that the code names are declared. */
const MEMBER = /\bnew\s+\w+\.[\w.]+\(|\.get\w+\(/g;

interface Package {
  readonly name: string;
  readonly range: string;
}

const tarballsOf = <T>(files: Readonly<Record<string, T>> = {}) =>
  Object.entries(files).flatMap(([path, file]) => (path.startsWith(TARBALLS) && path.endsWith(".tgz") ? [file] : []));

const projectOf = (draft: StackDraft): TypeScriptProject => ({
  files: { ...filesOf(draft), [PROJECT_FILE]: draft.yaml },
  tarballs: tarballsOf(filesOf(draft)),
  simulatedOnly: draft.fromLink,
});

export class Scripts {
  readonly #engine: Engine;
  readonly #changed: () => void;
  /** By name, those that the registry has been asked for and the user has not agreed to. */
  readonly #awaited = new Map<string, Package>();
  readonly #agreed = new Set<string>();
  #sandbox: Sandbox | undefined;
  #declared: { readonly inputs: readonly unknown[]; readonly files: Promise<Record<string, string>> } | undefined;
  #usesSchema = false;

  constructor(engine: Engine, changed: () => void) {
    this.#engine = engine;
    this.#changed = changed;
  }

  async program(draft: StackDraft) {
    return (await this.#open()).program(projectOf(draft));
  }

  /** Of the packages that are not built in. They are found again only if the imports, or `occasion`, have changed. */
  declarations(draft: StackDraft, occasion: unknown): Promise<Record<string, string>> {
    const { files = {} } = draft;
    const members = this.#usesSchema ? Object.values(codeOf(draft)).flatMap((text) => text.match(MEMBER) ?? []) : [];
    const named = [...importsOf(draft), ...members].join();
    const inputs = [occasion, named, this.#agreed.size, files["package.json"], ...tarballsOf(files)];
    const before = this.#declared;
    if (before?.inputs.length === inputs.length && inputs.every((input, i) => input === before.inputs[i]))
      return before.files;
    this.#declared = { inputs, files: this.#declare(draft) };
    return this.#declared.files;
  }

  /** The packages that the program cannot have until the user agrees to download them. */
  awaited(draft: StackDraft): Package[] {
    return this.#awaited.size === 0
      ? []
      : [...this.#awaited.values()].filter(({ name }) => this.#isStillWanted(name, draft));
  }

  agree(packages: readonly Package[]): void {
    for (const { name } of packages) this.#agreed.add(name);
    this.#awaited.clear();
  }

  /** What was asked for may be half a name, as it was typed. A tarball's own dependencies are named in no file. */
  #isStillWanted(name: string, draft: StackDraft): boolean {
    const isNamed = Object.values(codeOf(draft)).some((text) => text.includes(`npm:${name}`));
    return isNamed || importsOf(draft).includes(name) || tarballsOf(draft.files).length > 0;
  }

  async #declare(draft: StackDraft): Promise<Record<string, string>> {
    // Whatever keeps a package from loading fails the plan too, which says why.
    const files = await this.#open()
      .then((sandbox) => sandbox.declarations(projectOf(draft)))
      .catch(() => ({}));
    this.#usesSchema = Object.keys(files).some((path) => path.startsWith("@pulumi/"));
    return files;
  }

  async #open(): Promise<Sandbox> {
    const { createSandbox } = await import("stackstep/typescript");
    const url = registryUrl();
    const agree = (packages: readonly Package[]) => {
      const unasked = packages.filter(({ name }) => !this.#agreed.has(name));
      this.#awaited.clear();
      for (const wanted of unasked) this.#awaited.set(wanted.name, wanted);
      this.#changed();
      return unasked.length === 0;
    };
    this.#sandbox ??= createSandbox({ url: sandboxUrl(), schemas: this.#engine, registry: url && { url, agree } });
    return this.#sandbox;
  }
}
