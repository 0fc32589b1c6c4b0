// Moves resources between two stacks in three writes: the source protects them, the destination takes them, and the
// source forgets them. Wherever that is cut short, some stack holds each object, and the source deletes none.
import type { Engine } from "../../api/engine.ts";
import type { StackRef } from "../../api/stack.ts";
import { labelOf } from "../../backend/errors.ts";
import type { State } from "../../backend/port.ts";
import { checkSize } from "../../formats/limits.ts";
import { messageOf, StackstepError } from "../../model/errors.ts";
import type { Snapshot } from "../../model/resource.ts";
import { hasOpenSecrets } from "../../secrets/crypter.ts";
import { setFlag } from "../../state/edits.ts";
import { type Transfer, transfer } from "../../state/transfer.ts";
import { simulationOf } from "../providers/simulated.ts";
import { storedBytes } from "../runs/capacity.ts";
import { type Selection, selectByName, stateOf, type Workspace } from "../workspace.ts";
import { asWriter, type Writer } from "../writing.ts";
import { changeTo } from "./edits.ts";

type Options = Parameters<Engine["moveResources"]>[3];

async function movableState(selection: Selection): Promise<State> {
  const [state, { orphans }] = [await stateOf(selection), await selection.stored.info()];
  const name = `The stack ${labelOf(selection.options)}`;
  if (state.snapshot.pending.length > 0 || orphans?.length)
    throw new StackstepError("pending-operation", `${name} has interrupted operations. Recover it first`);
  if (state.sealed) throw new StackstepError("passphrase-required", `${name} carries its secrets unopened`);
  if (state.previewOnly) throw new StackstepError("wrong-mode", `${name} holds a real state only to preview it`);
  return state;
}

/** Each simulated stack has a cloud of its own. Resolves to the function that takes the objects out of the first. */
async function copyObjects(from: Selection, to: Selection, { resources }: Snapshot, { moved }: Transfer) {
  if (from.stored.mode !== "simulated") return async () => {};
  const [{ cloud: source }, { cloud: destination }] = [await simulationOf(from), await simulationOf(to)];
  const holders = new Map(resources.filter(({ urn }) => moved.has(urn)).map((each) => [each.id, each]));
  const stillHeld = new Set(resources.filter(({ urn }) => !moved.has(urn)).map(({ id }) => id));
  const objects = (await source.list({ showSecrets: true })).filter(({ id }) => holders.has(id));
  await Promise.all(objects.map((object) => destination.put({ ...object, urn: moved.get(object.urn ?? "") })));
  const gone = new Set(objects.map(({ id }) => id).filter((id) => !holders.get(id)?.external && !stillHeld.has(id)));
  return async () => void (await Promise.all([...gone].map((id) => source.remove(id))));
}

export async function moveResources(
  workspace: Workspace,
  fromRef: StackRef,
  toRef: StackRef,
  urns: readonly string[],
  { includeParents = false, previewOnly }: Options = {},
): ReturnType<Engine["moveResources"]> {
  if (!Array.isArray(urns))
    throw new StackstepError("invalid-argument", "The resources to move must be a list of URNs");
  const [from, to] = [await selectByName(workspace, fromRef), await selectByName(workspace, toRef)];
  const [fromName, toName] = [labelOf(fromRef), labelOf(toRef)];
  if (fromName === toName) throw new StackstepError("invalid-argument", `Both stacks are ${fromName}`);
  if (from.stored.mode !== to.stored.mode)
    throw new StackstepError("wrong-mode", `${fromName} is ${from.stored.mode}, and ${toName} is ${to.stored.mode}`);

  async function plan(): Promise<Transfer & { readonly before: Snapshot }> {
    const [{ snapshot: before }, { snapshot: held }] = [await movableState(from), await movableState(to)];
    const planned = transfer(before, held, to.options, urns, includeParents);
    checkSize(storedBytes(planned.destination), `With its secrets encrypted, the state of ${toName}`);
    return { ...planned, before };
  }

  async function move(source: Writer, destination: Writer): Promise<Transfer> {
    const planned = await plan();
    const { before, moved } = planned;
    // A passphrase that is missing or wrong must show before the source is changed.
    if (hasOpenSecrets(planned.destination) || (await to.stored.info()).hasPassphrase) await to.stored.ownKey();
    const count = `${moved.size} resource${moved.size === 1 ? "" : "s"}`;
    const save = (writer: Writer, message: string, snapshot: Snapshot) =>
      writer.record(message, (state) => changeTo(snapshot, state));
    await save(
      source,
      `Protected ${count} that will move to ${toName}`,
      setFlag(before, new Set(moved.keys()), "protect", true),
    );
    try {
      const removeObjects = await copyObjects(from, to, before, planned);
      await destination.record(`Took ${count} from ${fromName}`, (state) => ({
        state: { ...state, snapshot: planned.destination },
      }));
      await removeObjects();
      await save(source, `Moved ${count} to ${toName}`, planned.source);
      return planned;
    } catch (cause) {
      // A write that failed may still have landed, so the protection stays.
      const message = `${messageOf(cause)}. The resources are still in ${fromName}, protected. Make the move again`;
      throw new StackstepError(cause instanceof StackstepError ? cause.code : "storage-failed", message, { cause });
    }
  }

  const { moved, warnings } = await (previewOnly
    ? plan()
    : asWriter(from, "edit", {}, (source) => asWriter(to, "edit", {}, (destination) => move(source, destination))));
  return { moved: Array.from(moved, ([old, next]) => ({ from: old, to: next })), warnings };
}
