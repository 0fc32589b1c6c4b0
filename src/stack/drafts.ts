// Small texts of the host's, encrypted with the namespace's key.
import { StackstepError } from "../model/errors.ts";
import { cipherOf } from "../store/cipher.ts";
import { draftKey } from "../store/layout.ts";
import { withLock } from "../store/locks.ts";
import { only } from "../store/store.ts";
import type { Workspace } from "./workspace.ts";

function keyOf(name: string): string {
  if (typeof name === "string") return draftKey(name);
  throw new StackstepError("invalid-argument", "A draft's key must be text");
}

// Encrypting takes an uneven time, so the lock is what keeps calls in the order in which they were made.
const inTurn = <T>({ backend }: Workspace, work: () => Promise<T>) => withLock(backend.locks, "drafts", work);

export const getDraft = (workspace: Workspace, name: string): Promise<string | undefined> =>
  inTurn(workspace, async () => {
    const key = keyOf(name);
    const value = await workspace.backend.store.get(key);
    return value === undefined ? undefined : cipherOf(await workspace.keyring.deviceKey()).open<string>([key, value]);
  });

export const setDraft = (workspace: Workspace, name: string, text: string | undefined): Promise<void> =>
  inTurn(workspace, async () => {
    const key = keyOf(name);
    const { store } = workspace.backend;
    if (text === undefined) return store.commit([{ remove: only(key) }]);
    if (typeof text !== "string") throw new StackstepError("invalid-argument", "A draft must be text");
    await store.commit([await cipherOf(await workspace.keyring.deviceKey()).seal(key, text)]);
  });
