// Small texts of the host's, encrypted with the namespace's key.
import type { Engine } from "../api/engine.ts";
import { StackstepError } from "../model/errors.ts";
import { cipherOf } from "./cipher.ts";
import type { Database } from "./database.ts";
import type { Keyring } from "./keyring.ts";
import { draftKey } from "./layout.ts";
import { withLock } from "./locks.ts";
import { only } from "./store.ts";

function keyOf(name: string): string {
  if (typeof name === "string") return draftKey(name);
  throw new StackstepError("invalid-argument", "A draft's key must be text");
}

export function draftsIn({ store, locks }: Database, keyring: Keyring): Pick<Engine, "getDraft" | "setDraft"> {
  // Encrypting takes an uneven time, so the lock is what keeps calls in the order in which they were made.
  const inTurn = <T>(work: () => Promise<T>) => withLock(locks, "drafts", work);
  return {
    getDraft: (name) =>
      inTurn(async () => {
        const key = keyOf(name);
        const value = await store.get(key);
        return value === undefined ? undefined : cipherOf(await keyring.deviceKey()).open<string>([key, value]);
      }),
    setDraft: (name, text) =>
      inTurn(async () => {
        const key = keyOf(name);
        if (text === undefined) return store.commit([{ remove: only(key) }]);
        if (typeof text !== "string") throw new StackstepError("invalid-argument", "A draft must be text");
        await store.commit([await cipherOf(await keyring.deviceKey()).seal(key, text)]);
      }),
  };
}
