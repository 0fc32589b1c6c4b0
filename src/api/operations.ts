import type { EngineEvent } from "../model/events.ts";
import type { JournalEntry } from "../model/journal.ts";
import type { DeploymentOptions, RunResult } from "../model/run.ts";
import type { Properties, Value } from "../model/values.ts";
import type { PolicyPack } from "../ports/policy.ts";
import type { Program } from "../ports/program.ts";

/** Paths have slashes, and start from the program unless it wrote an absolute one. A method rejects to refuse a path. */
export interface ProgramFolder {
  /** `undefined` if there is no such file. */
  readonly readFile: (path: string) => Promise<Uint8Array | undefined>;
  /** Every file below a folder, relative to it, or `undefined` if there is no such folder. */
  readonly listFolder: (path: string) => Promise<readonly string[] | undefined>;
}

export interface YamlProgram {
  /** Pulumi YAML, or the same as JSON. */
  readonly yaml: string | Uint8Array;
  /** The folder that the program's file paths refer to. */
  readonly files?: Readonly<Record<string, string | Uint8Array>> | undefined;
  /** In place of `files`, for a folder that is read on demand and that real providers can read too. */
  readonly folder?: ProgramFolder | undefined;
  /** What source ranges call the program's file. */
  readonly fileName?: string | undefined;
  /** Under simulation, fill missing config with marked stand-ins. */
  readonly placeholders?: boolean | undefined;
}

/** YAML text, YAML with its files, a function made by `defineProgram`, or a program that the stack's gateway hosts, by its name if it has one. */
export type ProgramSource = string | YamlProgram | Program | { readonly gateway: true | string };

/** What an inspected run is about to do, or has just done. Secrets are blinded. */
export type Inspection =
  | {
      readonly kind: "call";
      readonly call: number;
      readonly method: string;
      readonly urn: string;
      readonly request: Properties;
    }
  | { readonly kind: "answer"; readonly call: number; readonly answer?: Properties; readonly error?: string }
  | { readonly kind: "journal"; readonly entry: JournalEntry };

export interface OperationOptions extends DeploymentOptions {
  /** Running calls finish and are recorded, and none starts. */
  readonly signal?: AbortSignal | undefined;
  readonly onEvent?: ((event: EngineEvent) => void) | undefined;
  /** Wait for another tab's run to end, in place of failing with "locked". */
  readonly wait?: boolean | undefined;
  readonly message?: string | undefined;
  /**
   * Over the stack's config, with keys and values as `setConfig` takes them. It is stored once `approve` agrees, or
   * with no `approve` as the run begins, and never by a preview. A key that is stored as a secret stays one.
   */
  readonly config?: Readonly<Record<string, Value | undefined>> | undefined;
  /** `false` keeps `config` to this run. */
  readonly storeConfig?: boolean | undefined;
  /** Under simulation, fill a YAML or Node program's missing config and stack references with marked stand-ins. */
  readonly placeholders?: boolean | undefined;
  /** Makes the run a preview of itself, which changes nothing. */
  readonly previewOnly?: boolean | undefined;
  /** Seals the secrets of a saved plan even with `showSecrets`. */
  readonly sealPlan?: boolean | undefined;
  /** Awaited before each provider call, after its answer, and after each journal entry, so a host can step a run. */
  readonly inspect?: ((inspection: Inspection) => Promise<void> | void) | undefined;
}

export interface ChangeOptions extends OperationOptions {
  /**
   * Asked with a preview first, whose events are not sent. The run is then held to that preview; `false` fails it with
   * "declined". Pending operations that need no decision are settled before the preview.
   */
  readonly approve?: ((preview: RunResult) => Promise<boolean> | boolean) | undefined;
  /** `approve` is not asked if nothing would change in the cloud, the state or the stored config. */
  readonly approveChangesOnly?: boolean | undefined;
}

/** What history calls a program whose text it cannot keep. */
export interface ProgramInfo {
  readonly name: string;
  readonly version?: string | undefined;
}

export interface ProgramOptions {
  readonly program: ProgramSource;
  /** In place of what was given to `defineProgram`, or the name of a gateway's program. */
  readonly programInfo?: ProgramInfo | undefined;
  /** What history keeps as the program of a function: its Pulumi.yaml and its files. They are not run. */
  readonly programFiles?: YamlProgram | undefined;
  /** The policy packs that the stack's gateway hosts always apply as well. */
  readonly policies?: readonly PolicyPack[] | undefined;
}

/** A refresh and a destroy take a program only with `runProgram`. */
export type MaybeProgram = Partial<Pick<ProgramOptions, "program">>;

export type PreviewOptions = OperationOptions & (ProgramOptions | ({ readonly destroy: true } & MaybeProgram));
export type UpOptions = ChangeOptions & ProgramOptions;
