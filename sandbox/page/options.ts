// The public types of `stackstep/typescript`.
import type { Engine } from "../../src/api/engine.ts";
import type { ProgramInfo } from "../../src/api/operations.ts";
import type { Program } from "../../src/ports/program.ts";

export interface SandboxOptions {
  /** Where your site serves the package's `dist/sandbox` folder. */
  readonly url: string | URL;
  /** An engine. A package whose schema it has can be imported as `@pulumi/<name>`. */
  readonly schemas?: Pick<Engine, "getSchema"> | undefined;
  /** Without it, no package is downloaded. */
  readonly registry?: PackageRegistry | undefined;
  readonly limits?: SandboxLimits | undefined;
}

export interface PackageRegistry {
  /** Of an npm registry. */
  readonly url: string | URL;
  /** Asked before any request for these packages. A yes also covers the packages that they depend on. */
  agree(packages: readonly { readonly name: string; readonly range: string }[]): Promise<boolean> | boolean;
}

export interface SandboxLimits {
  /** How long a program may compute without a pause. 20 if absent. */
  readonly busySeconds?: number | undefined;
  /** How long it may wait for anything but the engine. 60 in a preview and 600 in an update if absent. */
  readonly waitSeconds?: number | undefined;
  /** How many resources it may declare. 20,000 if absent. */
  readonly resources?: number | undefined;
}

export interface TypeScriptProject {
  /** By their path in the project's folder, with slashes. An `index.ts` is enough. */
  readonly files: Readonly<Record<string, string | Uint8Array>>;
  /** Packages as `npm pack` makes them. They come before every other source of a package. */
  readonly tarballs?: readonly (Blob | Uint8Array)[] | undefined;
  /** The program's `process.env`. */
  readonly env?: Readonly<Record<string, string>> | undefined;
  /** For a stranger's program: on a real stack it fails with "wrong-mode", and none of its code runs. */
  readonly simulatedOnly?: boolean | undefined;
  /** What history calls it. */
  readonly programInfo?: ProgramInfo | undefined;
}

export interface Sandbox {
  /** A `program` for `preview` and `up`. Each run has a sandbox of its own. */
  program(project: TypeScriptProject): Program;
  /**
   * For an editor: the `.d.ts` and `package.json` files of the packages that the project imports and that are not built
   * in, by their path under node_modules. None of the project's code runs.
   */
  declarations(project: TypeScriptProject, signal?: AbortSignal): Promise<Record<string, string>>;
}
