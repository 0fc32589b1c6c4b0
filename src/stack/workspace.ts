// What the parts of an engine share.
import type { EngineOptions, StackOptions } from "../api/engine.ts";
import type { StackRef } from "../api/stack.ts";
import { StackstepError } from "../model/errors.ts";
import type { ProviderHost } from "../ports/provider.ts";
import type { Backend } from "../store/backend.ts";
import { type CatalogEntry, findEntry } from "../store/catalog.ts";
import { importKey, type Keyring } from "../store/keyring.ts";
import type { Lifetime } from "./lifetime.ts";
import { OpenStack } from "./open-stack.ts";
import type { Schemas } from "./providers/schemas.ts";

export interface BareEngineOptions extends EngineOptions {
  /** Serves the providers of real stacks, in place of a connection. */
  readonly host?: ProviderHost | undefined;
}

export interface Workspace {
  readonly backend: Backend;
  readonly host: ProviderHost | undefined;
  readonly historyLimit: number;
  readonly keyring: Keyring;
  readonly schemas: Schemas;
  readonly lifetime: Lifetime;
  /** The stacks whose keys this engine holds, by ID. */
  readonly stacks: Map<string, OpenStack>;
}

/** A stack as one caller selected it. */
export interface Selection {
  readonly workspace: Workspace;
  readonly open: OpenStack;
  readonly mode: CatalogEntry["mode"];
  readonly options: StackOptions;
  /** The salt of the passphrase in `options`. */
  readonly salt?: string | undefined;
}

export const labelOf = ({ project, stack }: StackRef): string => `${project}/${stack}`;

export async function requireEntry(workspace: Workspace, ref: StackRef): Promise<CatalogEntry> {
  const entry = await findEntry(workspace.backend, ref);
  if (!entry) throw new StackstepError("not-found", `There is no stack ${labelOf(ref)}`);
  return entry;
}

/** Another tab may have renamed or removed the stack since it was selected. */
export async function currentEntry({ workspace, open, options }: Selection): Promise<CatalogEntry> {
  const entry = await findEntry(workspace.backend, options);
  if (entry?.id === open.records.id) return entry;
  throw new StackstepError("not-found", `The stack ${labelOf(options)} has been renamed or removed`);
}

export async function openWithKey(workspace: Workspace, id: string, hex: string): Promise<OpenStack> {
  const key = await importKey(hex);
  const open = workspace.stacks.get(id) ?? new OpenStack(workspace.backend, id, key);
  workspace.stacks.set(id, open);
  return open;
}

/** A stack that this engine has opened before needs no passphrase again. */
export async function openEntry(workspace: Workspace, entry: CatalogEntry, passphrase?: string): Promise<OpenStack> {
  return (
    workspace.stacks.get(entry.id) ??
    openWithKey(workspace, entry.id, await workspace.keyring.unwrap(entry.key, passphrase, labelOf(entry)))
  );
}

/** The stack's own selection by the engine, for work that names a stack and has no handle to it. */
export async function selectionOf(workspace: Workspace, ref: StackRef, passphrase?: string): Promise<Selection> {
  const entry = await requireEntry(workspace, ref);
  const open = await openEntry(workspace, entry, passphrase);
  return { workspace, open, mode: entry.mode, options: { project: entry.project, stack: entry.stack } };
}
