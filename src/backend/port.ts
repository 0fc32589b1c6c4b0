// What the stack layer needs from the place that keeps stacks. test/backend/contract.test.ts holds each one to it.
import type { Connection } from "../api/engine.ts";
import type { YamlProgram } from "../api/operations.ts";
import type { Orphan, StackRef, StackSummary, UpdateDetails, UpdateKind, UpdateSummary } from "../api/stack.ts";
import type { Carried, SecretsProvider } from "../formats/deployment.ts";
import type { EngineEvent } from "../model/events.ts";
import type { JournalEntry } from "../model/journal.ts";
import type { ResourceState, Snapshot } from "../model/resource.ts";
import type { Properties } from "../model/values.ts";
import type { UnwrapKey } from "../ports/blobs.ts";
import type { CallRecord, Collected } from "../ports/provider.ts";
import type { SimulationStore } from "../providers/simulation/store.ts";
import type { Crypter } from "../secrets/crypter.ts";
import type { PassphraseKeys } from "../secrets/keys.ts";

export type Mode = StackSummary["mode"];
export type Running = NonNullable<StackSummary["running"]>;

/** What an engine gives to its backend. */
export interface BackendContext {
  readonly keys: PassphraseKeys;
  readonly historyLimit: number;
  readonly outbox: Outbox;
}

/** Holds, in the engine's own database, what could not be sent to a backend yet. It is not encrypted here. */
export interface Outbox {
  /** `undefined` removes it. */
  set(key: string, bytes: Uint8Array | undefined): Promise<void>;
  /** `folder` ends in a slash. */
  under(folder: string): Promise<(readonly [key: string, bytes: Uint8Array])[]>;
}

export interface Backend {
  /** Needs no passphrase. */
  list(project?: string): Promise<StackInfo[]>;
  /** `undefined` if the name is taken. */
  create(ref: StackRef, access: Access & { readonly mode: Mode }): Promise<StoredStack | undefined>;
  /** `undefined` if there is no such stack. */
  open(ref: StackRef, access: Access): Promise<StoredStack | undefined>;
  /** The stack that a stack reference in `from` means by `name`. */
  refer(name: string, from: StackRef, access: Access): Promise<StoredStack | undefined>;
  /** `check` is awaited under the stack's lock, and throws to keep the stack. Resolves to the stack's ID. */
  remove(ref: StackRef, check?: (info: StackInfo) => void | Promise<void>): Promise<string>;
  close(): Promise<void>;
}

export interface Access {
  /** A stack that cannot be used in this mode fails with "wrong-mode". */
  readonly mode?: Mode | undefined;
  readonly passphrase?: string | undefined;
  readonly unwrapKey?: UnwrapKey | undefined;
  /** For the engine's own work: a stack that it has opened before needs no passphrase again. */
  readonly again?: boolean | undefined;
}

export interface StackInfo extends Omit<StackSummary, "unsaved"> {
  readonly id: string;
  /** An update has not ended and its journal cannot be read without the passphrase, so the counts are from before it. */
  readonly outdated: boolean;
}

/** One stack, with the key to it. */
export interface StoredStack {
  /** The same for every handle to this stack, and through a rename. */
  readonly id: string;
  readonly mode: Mode;
  /** The salt of its passphrase, where the backend has one apart from the state's. */
  readonly salt?: string | undefined;
  /** Fails with "not-found" if the stack has been renamed or removed since it was opened. */
  confirm(): Promise<void>;
  info(): Promise<StackInfo>;
  /** Seals what is handed out and may come back, such as a saved plan, for a caller with no passphrase. */
  ownKey(): Promise<{ readonly crypter: Crypter; readonly salt?: string }>;

  /** The state as far as its journal goes, or as it was after an update. Takes no lock. */
  load(version?: number): Promise<StoredState>;
  /** There is one writer at a time. The lock of one that dies is freed. */
  lock(kind: UpdateKind, options: LockOptions): Promise<StackLock>;
  /** Begins an update from the stored state. The caller holds the lock. */
  begin(start: UpdateStart): Promise<Update>;
  /** The outcome of a pending operation, if it reached the backend apart from the journal. */
  collect?(operation: string, signal?: AbortSignal): Promise<Collected | undefined>;
  /** Makes a place where a gateway on the same backend keeps this run's calls. The caller holds the lock. */
  newCallRecord?(): Promise<CallRecord>;
  /** Only where another program can change the stack behind a run's back. */
  readonly orphans?: { list(): Promise<readonly StoredOrphan[]>; forget(operations: readonly string[]): Promise<void> };

  settings(): Promise<Settings>;
  /** Does not wait for a run. Changes that overlap are all kept. */
  changeSettings(change: (settings: Settings) => Settings): Promise<void>;
  changeTags(change: (tags: StackInfo["tags"]) => StackInfo["tags"]): Promise<void>;

  /** Newest first. */
  history(): Promise<UpdateSummary[]>;
  update(version: number): Promise<UpdateDetails>;
  /** Follows other writers' updates. `isOwn` tells whether the caller is the one that is writing now. */
  watch(onEvent: (event: EngineEvent) => void, signal: AbortSignal, isOwn: () => boolean): Promise<void>;

  cloud(): CloudRecords;
}

/** With what it takes to adopt it under its own URN. */
export interface StoredOrphan extends Orphan {
  readonly parent?: string | undefined;
  /** The URN of its provider, unless that is a default one. */
  readonly provider?: string | undefined;
  /** The components above it that its run recorded, outermost first. */
  readonly components?: readonly Pick<ResourceState, "urn" | "parent">[] | undefined;
}

export interface LockOptions {
  /** Wait for the other writer, in place of failing with "locked". */
  readonly wait?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface StackLock {
  readonly running: Running;
  release(): Promise<void>;
}

export interface State {
  /** With its secrets open, unless it is `sealed`. */
  readonly snapshot: Snapshot;
  /** What the file that it came from held beside its snapshot. */
  readonly carried?:
    | { readonly secretsProvider?: SecretsProvider | undefined; readonly rest?: Carried | undefined }
    | undefined;
  /** Real providers made it, and the stack is simulated. */
  readonly previewOnly?: boolean | undefined;
  /** Its secrets are carried unopened. */
  readonly sealed?: boolean | undefined;
}

export interface StoredState extends State {
  /** Changes whenever the state does. */
  readonly revision: string;
}

export interface Settings {
  readonly config: Properties;
  /** It may hold a token, so a backend that cannot encrypt it may leave it out. */
  readonly connection?: Connection | undefined;
  /** The `Pulumi.<stack>.yaml` last imported, whose comments and other fields an export keeps. */
  readonly configFile?: { readonly text: string; readonly salt?: string | undefined } | undefined;
}

export interface UpdateStart {
  readonly summary: Pick<UpdateSummary, "kind" | "started" | "message" | "programInfo">;
  readonly program?: YamlProgram | undefined;
  /** The state is about to be replaced, so the backend may pass over one that is damaged. */
  readonly replacing?: boolean | undefined;
}

/** Takes one call at a time. */
export interface Update {
  /** The state that its journal is replayed over. */
  readonly before: StoredState;
  /**
   * One durable commit, whose cost does not depend on the size of the stack. Resolves to the new revision. With no key,
   * it fails with "passphrase-required" at the first secret, and from then on takes entries with null for each secret.
   */
  write(entries: readonly JournalEntry[], events: readonly EngineEvent[]): Promise<string>;
  /**
   * Saves the state, on condition that no other writer has changed the stack: otherwise it fails with "conflict". After
   * a failure it may be called again, under a later lock.
   */
  finish(end: UpdateEnd): Promise<void>;
}

export interface UpdateEnd extends Pick<UpdateSummary, "status" | "counts"> {
  readonly state: State;
  /** The entries not yet written that lead to `state`. Absent if `state` does not follow from the journal. */
  readonly entries?: readonly JournalEntry[] | undefined;
  readonly events: readonly EngineEvent[];
  /** Puts the stack, with its config and history, under this passphrase along with it. */
  readonly passphrase?: string | undefined;
  /** Gives the stack a new name along with it, or fails with "already-exists". */
  readonly rename?: { readonly to: StackRef; readonly settings: (settings: Settings) => Settings } | undefined;
}

/** A simulated stack's objects. */
export interface CloudRecords extends SimulationStore {
  /** Whether another engine has written since `load`. */
  isStale(): Promise<boolean>;
  close(): void;
}
