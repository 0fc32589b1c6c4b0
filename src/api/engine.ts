// The engine as a host sees it. The page's client and the bare engine both implement it.
import type { UnwrapKey } from "../ports/blobs.ts";
import type { DynamicProvider } from "../ports/dynamic.ts";
import type { PackageSummary, SchemaExcerpt, SchemaSource } from "./schemas.ts";
import type { Stack, StackRef, StackSummary } from "./stack.ts";

/** A Connect or gRPC-Web server that speaks `pulumirpc.ResourceProvider`. */
export interface ProviderEndpoint {
  readonly url: string;
  readonly protocol?: "connect" | "grpc-web" | undefined;
  /** A function is asked again for every call. */
  readonly headers?:
    | Readonly<Record<string, string>>
    | (() => Promise<Record<string, string>> | Record<string, string>)
    | undefined;
}

export interface GatewayEndpoint {
  readonly url: string;
  readonly token?: string | undefined;
  /** For a gateway mounted behind the host's own authentication. A function is asked again for every call. */
  readonly headers?: ProviderEndpoint["headers"];
}

/** Where a real stack's providers are. A package with no entry in `providers` goes to the gateway. */
export interface Connection {
  readonly providers?: Readonly<Record<string, ProviderEndpoint>> | undefined;
  readonly gateway?: GatewayEndpoint | undefined;
}

export interface EngineOptions {
  /** Keeps the users of one origin apart. */
  readonly namespace?: string | undefined;
  /** "memory" keeps nothing past `close`. IndexedDB if absent. */
  readonly storage?: "indexeddb" | "memory" | undefined;
  /** The updates that each stack's history keeps, or `Infinity`. 100 if absent. */
  readonly historyLimit?: number | undefined;
  /** URL prefixes that schemas may be fetched from. */
  readonly schemaOrigins?: readonly string[] | undefined;
}

export interface StackOptions extends StackRef {
  /** Fixed when the stack is made. If absent: "real" if it is given providers or the engine has a `host`. */
  readonly mode?: "simulated" | "real" | undefined;
  /** Stored encrypted with the stack, except for header functions. */
  readonly connection?: Connection | undefined;
  /** Made by `defineDynamicProvider`. With `mode: "simulated"` they are not called, and their resources are simulated. */
  readonly dynamicProviders?: readonly DynamicProvider[] | undefined;
  /** Protects the stack from now on, and is needed to open it again. */
  readonly passphrase?: string | undefined;
  /** For a stack in a shared backend that is under a KMS or Vault key: decrypts its data key. */
  readonly unwrapKey?: UnwrapKey | undefined;
  /**
   * Awaited now and then during a run, and at the end of each change, with the stack as `export` gives it. If it
   * rejects, the run stops. It lags: objects are made before it hears of them, so it is a backup, and no way to share a
   * stack. A shared `backend` records each call first (docs/teams.md).
   */
  readonly onCheckpoint?:
    | ((checkpoint: { readonly state: string; readonly revision: string }) => Promise<void> | void)
    | undefined;
}

export interface MoveOptions extends Pick<StackOptions, "unwrapKey"> {
  readonly to: "backend" | "indexeddb";
  /** The stack's own. One that has none gets it in its new place. */
  readonly passphrase?: string | undefined;
}

export interface Engine {
  /** Opens a stack, and makes it if there is none by that name. */
  selectStack(options: StackOptions): Promise<Stack>;
  /** Fails with "already-exists" if the name is taken. */
  createStack(options: StackOptions): Promise<Stack>;
  listStacks(project?: string): Promise<StackSummary[]>;
  /** Rewrites the stack's URNs and config keys to match. A stack with a passphrase must have been opened first. */
  renameStack(from: StackRef, to: StackRef): Promise<void>;
  /** Erases a stack and its history. Unless forced, refuses one with resources or an interrupted update. */
  removeStack(stack: StackRef, options?: { readonly force?: boolean }): Promise<void>;
  /**
   * Moves a stack between this engine's `backend` and its namespace's IndexedDB, with its config, tags and simulated
   * cloud, and without its history. A move that was cut short is finished by making it again.
   */
  moveStack(stack: StackRef, options: MoveOptions): Promise<void>;
  /**
   * Moves resources to another stack, with their children, secrets and copies of their providers. No provider is called.
   * A stack with a passphrase must have been opened first. A move that was cut short is finished by making it again.
   */
  moveResources(
    from: StackRef,
    to: StackRef,
    urns: readonly string[],
    options?: { readonly includeParents?: boolean | undefined; readonly previewOnly?: boolean | undefined },
  ): Promise<{
    readonly moved: readonly { readonly from: string; readonly to: string }[];
    /** Among them, each dependency between the two stacks that is cut. */
    readonly warnings: readonly string[];
  }>;

  /**
   * Caches a package's schema for the simulation and for programs. With `override` it is not stored, and this engine
   * uses it even where a provider has its own.
   */
  addSchema(source: SchemaSource, options?: { readonly override?: boolean }): Promise<PackageSummary>;
  /** With `catalogue`, also the packages that the simulation knows with no schema, unless one was added. */
  listSchemas(options?: { readonly catalogue?: boolean }): Promise<PackageSummary[]>;
  removeSchema(name: string): Promise<void>;
  /** A cached schema's file, as `addSchema` takes it. `undefined` for one that is built in or absent. */
  exportSchema(name: string): Promise<string | Uint8Array | undefined>;
  /** The part of a cached or built-in schema that describes `tokens`, or `undefined` if the package has none. */
  getSchema(name: string, tokens?: readonly string[]): Promise<SchemaExcerpt | undefined>;

  /** Small texts that are kept encrypted, such as a program being edited. */
  getDraft(key: string): Promise<string | undefined>;
  /** `undefined` removes it. */
  setDraft(key: string, text: string | undefined): Promise<void>;

  /** Asks the browser not to evict the database, and reports its answer. */
  requestPersistence(): Promise<{ readonly persisted: boolean; readonly usage?: number; readonly quota?: number }>;
  /** Erases everything in this namespace, and closes its engines in every tab. A backend's stacks are left alone. */
  wipe(): Promise<void>;
  /** Cancels what is running, waits for it to be recorded, and frees everything. `abrupt` stops as a crash would. */
  close(options?: { readonly abrupt?: boolean }): Promise<void>;
}
