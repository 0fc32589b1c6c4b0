// Moves a stack between the engine's database and its backend. The copy is made under the lock of the original's
// removal, so no run comes between them. It bears a tag until the original is gone, so a move can be made again.
import type { MoveOptions } from "../api/engine.ts";
import type { StackRef } from "../api/stack.ts";
import { alreadyExists, labelOf, noSuchStack } from "../backend/errors.ts";
import type { Access, Backend, StackInfo, StoredStack } from "../backend/port.ts";
import { messageOf, StackstepError } from "../model/errors.ts";
import { isEmpty } from "../model/resource.ts";
import type { Properties } from "../model/values.ts";
import { type Selection, selectionOf, stateOf, type Workspace } from "./workspace.ts";
import { asWriter } from "./writing.ts";

/** Its value is the original's revision. */
const MOVING = "stackstep:moving";

const find = async (backend: Backend, { project, stack }: StackRef) =>
  (await backend.list(project)).find((info) => info.stack === stack);

const holdsNothing = ({ resources, pending, outdated }: StackInfo) => resources + pending === 0 && !outdated;

const untag = (stack: StoredStack | undefined) => stack?.changeTags(({ [MOVING]: _, ...tags }) => tags);

/** A move that was cut short may have left the copy empty, with or without its tag. */
async function openCopy(to: Backend, ref: StackRef, access: Access & Pick<StackInfo, "mode">): Promise<StoredStack> {
  const copy = await to.create(ref, access);
  if (copy) return copy;
  const left = await to.open(ref, { ...access, again: true });
  const info = await left?.info();
  if (!left || !info) throw alreadyExists(ref);
  const isUnused = async () =>
    holdsNothing(info) &&
    (await left.history()).length + Object.keys({ ...info.tags, ...(await left.settings()).config }).length === 0;
  const reopened = (MOVING in info.tags || (await isUnused())) && (await to.open(ref, access));
  if (reopened) return reopened;
  throw alreadyExists(ref);
}

async function copyCloud(from: StoredStack, to: StoredStack): Promise<void> {
  const [source, target] = [from.cloud(), to.cloud()];
  try {
    const batch = new Map<string, Properties | undefined>();
    for (const [key] of await target.load()) batch.set(key, undefined);
    for (const [key, record] of await source.load()) batch.set(key, record);
    if (batch.size > 0) await target.write(batch);
  } finally {
    source.close();
    target.close();
  }
}

async function requireSettled({ stored, options }: Selection, { orphans, outdated }: StackInfo): Promise<void> {
  // None of these is part of the state, so each would be left behind.
  const outcomes = await Promise.all((await stored.load()).snapshot.pending.map(({ id }) => stored.collect?.(id)));
  if (orphans?.length || outdated || outcomes.some(Boolean))
    throw new StackstepError("pending-operation", `Recover the stack ${labelOf(options)} before it is moved`);
}

/** The state is written last: only from then on do two stacks hold the objects. */
async function fill(copy: Selection, original: Selection, info: StackInfo, whence: string): Promise<void> {
  const [state, settings] = [await stateOf(original), await original.stored.settings()];
  await asWriter(copy, "import", {}, async (writer) => {
    const held = await copy.stored.info();
    if (!holdsNothing(held)) {
      if (held.tags[MOVING] === state.revision) return;
      const message = `The stack ${labelOf(info)} is in both places, and has changed ${whence} since it was copied`;
      throw new StackstepError("already-exists", `${message}. Keep one, and force the removal of the other`);
    }
    await copy.stored.changeTags((tags) => ({ ...tags, ...info.tags, [MOVING]: state.revision }));
    // A removal that was cut short may have taken the config of an empty original.
    await copy.stored.changeSettings((old) =>
      isEmpty(state.snapshot) ? { ...old, ...settings, config: { ...old.config, ...settings.config } } : settings,
    );
    if (original.stored.mode === "simulated" && (!isEmpty(state.snapshot) || !(MOVING in held.tags)))
      await copyCloud(original.stored, copy.stored);
    await writer.record(`Moved the stack from its place ${whence}`, () => ({ state }));
  });
}

export async function moveStack(
  workspace: Workspace,
  database: Backend | undefined,
  { project, stack }: StackRef,
  { to: place, passphrase, unwrapKey }: MoveOptions,
): Promise<void> {
  if (place !== "backend" && place !== "indexeddb")
    throw new StackstepError("invalid-argument", 'A stack is moved to "backend" or to "indexeddb"');
  if (!database)
    throw new StackstepError("unsupported", "Only an engine with a backend, and IndexedDB for storage, moves a stack");
  const ref = { project, stack };
  const [from, to] = place === "backend" ? [database, workspace.backend] : [workspace.backend, database];
  const whence = place === "backend" ? "in IndexedDB" : "in the backend";
  const access = { passphrase, unwrapKey };

  const listed = await find(from, ref);
  if (!listed) {
    if (!(await find(to, ref))?.tags[MOVING]) throw noSuchStack(ref);
    return untag(await to.open(ref, access));
  }
  // The passphrase of a stack that has one is checked. One that has none is to get it only in its new place.
  const stored = await from.open(ref, { ...access, again: !listed.hasPassphrase });
  if (!stored) throw noSuchStack(ref);
  const original = selectionOf(workspace, stored, ref);
  let copy: StoredStack | undefined;
  let copied = false;
  try {
    const id = await from.remove(ref, async (info) => {
      await stored.confirm();
      await requireSettled(original, info);
      copy = await openCopy(to, ref, { ...access, mode: stored.mode });
      await fill(selectionOf(workspace, copy, ref), original, info, whence);
      copied = true;
    });
    workspace.stacks.delete(id);
  } catch (cause) {
    const keepUnlessEmpty = (info: StackInfo) => (holdsNothing(info) ? undefined : Promise.reject(cause));
    if (copy && !copied) await to.remove(ref, keepUnlessEmpty).catch(() => {});
    if (!copied) throw cause;
    const message = `The stack ${labelOf(ref)} was copied, but is still ${whence} too: ${messageOf(cause)}`;
    const code = cause instanceof StackstepError ? cause.code : "storage-failed";
    throw new StackstepError(code, `${message}. Move it again, and run neither until then`, { cause });
  }
  await untag(copy);
}
