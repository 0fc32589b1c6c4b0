// What the parts of an engine share.
import type { Connection, GatewayEndpoint, StackOptions } from "../api/engine.ts";
import type { StackRef } from "../api/stack.ts";
import { noSuchStack } from "../backend/errors.ts";
import type { Backend, CloudRecords, StoredStack, StoredState } from "../backend/port.ts";
import type { PackageSchema } from "../ports/packages.ts";
import type { ProviderHost } from "../ports/provider.ts";
import type { Simulation } from "../providers/simulation/simulation.ts";
import type { PassphraseKeys } from "../secrets/keys.ts";
import type { Lifetime } from "./lifetime.ts";
import type { Schemas } from "./providers/schemas.ts";

export interface Workspace {
  readonly backend: Backend;
  /** The one that the backend is behind, if any. */
  readonly gateway: GatewayEndpoint | undefined;
  readonly host: ProviderHost | undefined;
  readonly keys: PassphraseKeys;
  readonly schemas: Schemas;
  readonly lifetime: Lifetime;
  /** By the stack's ID. */
  readonly stacks: Map<string, OpenStack>;
}

/** What an engine remembers of a stack between calls. */
export interface OpenStack {
  /** The run whose last outcomes the backend refused. */
  unsaved?: { readonly stored: StoredStack; readonly state: StoredState; save(): Promise<void> } | undefined;
  /** Present while this engine holds the stack's lock. */
  writer?: { crash(): Promise<void> } | undefined;
  /** As it was last given, with the header functions that cannot be stored. */
  connection?: Connection | undefined;
  cloud?: Promise<{ readonly simulation: Simulation; readonly records: CloudRecords }> | undefined;
  /** The runs under way that may change the cloud. */
  runs: number;
  /** What the stack's providers answered to GetSchema, by package and version. */
  readonly providerSchemas: Map<string, { readonly schema?: PackageSchema; unstored?: string | undefined }>;
}

/** A stack as one caller selected it. */
export interface Selection {
  readonly workspace: Workspace;
  readonly stored: StoredStack;
  readonly open: OpenStack;
  readonly options: StackOptions;
}

export function selectionOf(workspace: Workspace, stored: StoredStack, options: StackOptions): Selection {
  const open = workspace.stacks.get(stored.id) ?? { runs: 0, providerSchemas: new Map() };
  workspace.stacks.set(stored.id, open);
  return { workspace, stored, open, options };
}

/** For work that names a stack and has no handle to it. */
export async function selectByName(workspace: Workspace, ref: StackRef): Promise<Selection> {
  const stored = await workspace.backend.open(ref, { again: true });
  if (!stored) throw noSuchStack(ref);
  return selectionOf(workspace, stored, { project: ref.project, stack: ref.stack });
}

/** The state as well as this engine knows it, or as it was after an update. */
export const stateOf = async ({ open, stored }: Selection, version?: number): Promise<StoredState> =>
  (version === undefined && open.unsaved?.state) || stored.load(version);
