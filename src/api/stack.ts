import type { ChangeCounts, ResourceChange } from "../model/changes.ts";
import type { EngineEvent } from "../model/events.ts";
import type { Snapshot } from "../model/resource.ts";
import type { ImportEntry, RecoveryDecision, RunResult } from "../model/run.ts";
import type { Properties, Value } from "../model/values.ts";
import type { SimulatedCloud } from "./cloud.ts";
import type {
  ChangeOptions,
  MaybeProgram,
  OperationOptions,
  PreviewOptions,
  ProgramInfo,
  UpOptions,
  YamlProgram,
} from "./operations.ts";

export interface StackRef {
  readonly project: string;
  readonly stack: string;
}

export type UpdateKind =
  "update" | "refresh" | "destroy" | "import" | "import-resources" | "edit" | "restore" | "recover";

export interface StackSummary extends StackRef {
  readonly mode: "simulated" | "real";
  readonly resources: number;
  readonly pending: number;
  readonly tags: Readonly<Record<string, string>>;
  /** Changes whenever the state does. */
  readonly revision: string;
  readonly hasPassphrase: boolean;
  readonly updated?: string | undefined;
  /** A simulated stack holds a state that real providers made. It can be previewed against, and not deployed to. */
  readonly previewOnly: boolean;
  /** A write failed, so part of the state is only in this engine's memory. `export` includes it. */
  readonly unsaved: boolean;
  /** What holds the stack's lock, in any tab. On a shared backend, `holder` says who. */
  readonly running?:
    | { readonly kind: UpdateKind; readonly since: string; readonly holder?: string | undefined }
    | undefined;
  /** On a shared backend. No run changes the stack until `recover` has adopted or dropped each. */
  readonly orphans?: readonly Orphan[] | undefined;
}

/** An object that a run made, or may have made, after someone had broken its lock. The state does not have it. */
export interface Orphan {
  /** What a `RecoveryDecision` names it by. */
  readonly operation: string;
  readonly urn: string;
  /** Absent if the create had not answered. */
  readonly id?: string | undefined;
}

export interface UpdateSummary {
  /** Counts up from 1. */
  readonly version: number;
  readonly kind: UpdateKind;
  readonly status: "running" | "succeeded" | "failed" | "cancelled" | "interrupted";
  readonly started: string;
  readonly ended?: string | undefined;
  readonly message?: string | undefined;
  readonly counts: ChangeCounts;
  readonly programInfo?: ProgramInfo | undefined;
  /** On a shared backend. */
  readonly author?: string | undefined;
}

export interface UpdateDetails extends UpdateSummary {
  readonly program?: YamlProgram | undefined;
  readonly events: readonly EngineEvent[];
}

/** `also` names more resources, which are edited in the same write. */
export type StateEdit =
  | {
      readonly kind: "protect" | "unprotect" | "taint" | "untaint";
      readonly urn: string;
      readonly also?: readonly string[];
    }
  /** Forgets the resource, and leaves its object alone. */
  | {
      readonly kind: "delete";
      readonly urn: string;
      readonly also?: readonly string[];
      readonly dependents?: boolean;
      readonly force?: boolean;
    }
  | { readonly kind: "rename"; readonly urn: string; readonly name: string };

export interface Repair {
  readonly faults: readonly string[];
  /** What the repair changes, in words. */
  readonly fixes: readonly string[];
  /** The faults that no repair can mend. Export the state, correct it, and import it. */
  readonly remaining: readonly string[];
}

export interface ImportOptions {
  /** Opens the file's secrets. The stack's own if absent. */
  readonly passphrase?: string | undefined;
  /** Fail with "conflict" unless this is the revision being replaced. */
  readonly revision?: string | undefined;
  /** Carry the file's secrets unopened. The state can then be read, edited and exported, but not deployed to. */
  readonly keepSealed?: boolean | undefined;
}

interface Reveal {
  readonly showSecrets?: boolean | undefined;
}

export interface ExportOptions extends Reveal {
  readonly passphrase?: string;
  /** Secrets that are carried unopened stay so, even with `showSecrets`. */
  readonly keepSealed?: boolean | undefined;
}

/**
 * A run resolves only if it succeeded. One that began and did not succeed rejects with a `RunError`, whose `result`
 * holds what was done and every diagnostic. Secrets are blinded unless `showSecrets` is set.
 */
export interface Stack extends StackRef {
  readonly mode: "simulated" | "real";
  readonly cloud: SimulatedCloud;

  /** Writes nothing and takes no lock. */
  preview(options: PreviewOptions): Promise<RunResult>;
  up(options: UpOptions): Promise<RunResult>;
  refresh(options?: OperationOptions & MaybeProgram): Promise<RunResult>;
  destroy(options?: ChangeOptions & MaybeProgram): Promise<RunResult>;
  /**
   * Brings existing objects into the state by their IDs, and passes over those that are there. `program` is not run:
   * its providers' config and versions apply, and the result's `yaml` is fitted to it.
   */
  importResources(resources: readonly ImportEntry[], options?: OperationOptions & MaybeProgram): Promise<RunResult>;
  /** Settles pending operations: by the gateway's record, by reading the resource, or by a decision. */
  recover(decisions?: readonly RecoveryDecision[], options?: OperationOptions): Promise<RunResult>;
  /** Follows the runs of other tabs until the signal is aborted. */
  watch(onEvent: (event: EngineEvent) => void, signal: AbortSignal): Promise<void>;
  /**
   * Simulated stacks only: ends this engine's run as a closed tab would, leaving its operations pending. A call that a
   * fault was delaying has landed when it resolves.
   */
  crash(): Promise<void>;

  info(): Promise<StackSummary>;
  outputs(options?: Reveal): Promise<Properties>;
  /** The state now, or after the update `version`. */
  snapshot(options?: Reveal & { readonly version?: number }): Promise<Snapshot>;

  /** By full key. */
  getConfig(options?: Reveal): Promise<Properties>;
  /** A key with no namespace is the project's. `undefined` removes it. */
  setConfig(key: string, value: Value | undefined, options?: { readonly secret?: boolean }): Promise<void>;
  /** Sets the keys of a `Pulumi.<stack>.yaml`, and leaves the others. Errors call the file `name`. */
  importConfig(
    file: string | Uint8Array,
    options?: { readonly passphrase?: string; readonly name?: string },
  ): Promise<{ readonly warnings: readonly string[] }>;
  exportConfig(options?: { readonly passphrase?: string }): Promise<string>;
  setTag(name: string, value: string | undefined): Promise<void>;

  /** The state as `pulumi stack export` writes it. A stack with secrets and no passphrase needs one here. */
  export(options?: ExportOptions): Promise<string>;
  /** Replaces the state. The file may be gzipped. A Blob is read in the worker, and so does not stall the page. */
  import(file: string | Uint8Array | Blob, options?: ImportOptions): Promise<{ readonly warnings: readonly string[] }>;
  edit(edit: StateEdit): Promise<void>;
  /** Reports what a repair would change, and makes it only with `apply`. */
  repair(options?: { readonly apply?: boolean }): Promise<Repair>;
  /** Keeps the config and history. This handle goes on, and any other must be selected again with the new one. */
  changePassphrase(passphrase: string): Promise<void>;

  /** Newest first. */
  history(): Promise<UpdateSummary[]>;
  getUpdate(version: number): Promise<UpdateDetails>;
  diff(from: number, to: number): Promise<ResourceChange[]>;
  /** Makes the state what it was after that update. No provider is called. */
  restore(version: number): Promise<void>;
}
