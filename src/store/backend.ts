// The backend port on a database: the stacks of one namespace, in IndexedDB or in memory.
import type { StackRef } from "../api/stack.ts";
import { labelOf, noSuchStack, requireMode } from "../backend/errors.ts";
import type { Backend, StackInfo } from "../backend/port.ts";
import { referredStacks } from "../backend/references.ts";
import { hasCode, StackstepError } from "../model/errors.ts";
import { keyCrypter } from "../secrets/passphrase.ts";
import {
  type CatalogEntry,
  currentEntry,
  entryWrite,
  findEntry,
  listEntries,
  newStackWrites,
  withCatalog,
} from "./catalog.ts";
import { cipherOf, randomHex } from "./cipher.ts";
import type { Database } from "./database.ts";
import { importKey, type Keyring } from "./keyring.ts";
import { stackKey, stackLayout } from "./layout.ts";
import { headFields, newestState, readHead, type StackRecords } from "./state-log.ts";
import { only, under } from "./store.ts";
import { storedStack } from "./stored-stack.ts";
import { lockStack, runningIn } from "./writer-lock.ts";

export function databaseBackend(database: Database, keyring: Keyring, historyLimit: number): Backend {
  const { store, locks } = database;
  /** The stacks whose keys this engine holds, by ID. */
  const opened = new Map<string, StackRecords>();
  const handle = (records: StackRecords, entry: CatalogEntry, passphrase: string | undefined) =>
    storedStack(records, entry, passphrase, { historyLimit, describe, keyring });
  const isOpened = ({ id, keyChanges }: CatalogEntry) => opened.has(id) && opened.get(id)?.keyChanges === keyChanges;

  async function withKey({ id, keyChanges }: CatalogEntry, hex: string): Promise<StackRecords> {
    const key = await importKey(hex);
    const layout = stackLayout(id);
    const records: StackRecords = opened.get(id) ?? {
      ...database,
      id,
      layout,
      cipher: cipherOf(key),
      crypter: keyCrypter(key),
    };
    records.keyChanges = keyChanges;
    opened.set(id, records);
    return records;
  }

  const reopen = async (entry: CatalogEntry, passphrase?: string) =>
    (isOpened(entry) && opened.get(entry.id)) ||
    withKey(entry, await keyring.unwrap(entry.key, passphrase, labelOf(entry)));

  async function describe(entry: CatalogEntry, held?: readonly string[]): Promise<StackInfo> {
    const { id, project, stack, mode, tags } = entry;
    const running = runningIn(held ?? (await locks.held()), id);
    const head = await readHead({ store, id });
    const hasPassphrase = entry.key.salt !== undefined;
    const outdated = head.open && hasPassphrase && !isOpened(entry);
    // The head lags behind an update that has not ended, so the journal is read where its key is at hand.
    const { revision, resources, pending, previewOnly } =
      head.open && !outdated ? headFields((await newestState(await reopen(entry))).state) : head;
    const state = { revision, resources, pending, previewOnly, updated: head.updated, outdated };
    return { id, project, stack, mode, tags, hasPassphrase, ...state, running };
  }

  /** Puts the key of a stack that has no passphrase under one. */
  async function protect(records: StackRecords, ref: StackRef, hex: string, passphrase: string): Promise<CatalogEntry> {
    const key = await keyring.wrap(hex, passphrase);
    return withCatalog(database, async () => {
      const entry = await currentEntry(records, ref);
      if (entry.key.salt === undefined) await store.commit([entryWrite({ ...entry, key })]);
      else await keyring.unwrap(entry.key, passphrase, labelOf(entry));
      return entry.key.salt === undefined ? { ...entry, key } : entry;
    });
  }

  const open: Backend["open"] = async (ref, { mode, passphrase, again }) => {
    const entry = await findEntry(database, ref);
    if (!entry) return undefined;
    requireMode(entry, entry.mode, mode);
    if (again) return handle(await reopen(entry, passphrase), entry, passphrase);
    const hex = await keyring.unwrap(entry.key, passphrase, labelOf(entry));
    const records = await withKey(entry, hex);
    const asItIs = passphrase === undefined || entry.key.salt !== undefined;
    return handle(records, asItIs ? entry : await protect(records, entry, hex, passphrase), passphrase);
  };

  return {
    async list(project) {
      const [entries, held] = await Promise.all([listEntries(database, project), locks.held()]);
      const unlessRemoved = (error: unknown) => (hasCode(error, "not-found") ? [] : Promise.reject(error));
      return (await Promise.all(entries.map((entry) => describe(entry, held).catch(unlessRemoved)))).flat();
    },
    async create({ project, stack }, { mode, passphrase }) {
      const [id, hex] = [randomHex(8), randomHex(32)];
      const entry = { id, project, stack, mode, tags: {}, key: await keyring.wrap(hex, passphrase) };
      return withCatalog(database, async () => {
        if (await findEntry(database, entry)) return undefined;
        const records = await withKey(entry, hex);
        await store.commit(await newStackWrites(records, entry));
        return handle(records, entry, passphrase);
      });
    },
    open,
    async refer(name, from, { passphrase }) {
      for (const ref of referredStacks(name, from.project)) {
        const stack = await open(ref, { passphrase, again: true });
        if (stack) return stack;
      }
      return undefined;
    },
    async remove(ref, check) {
      const entry = await findEntry(database, ref);
      if (!entry) throw noSuchStack(ref);
      const { release } = await lockStack(locks, entry, "edit", {});
      try {
        await check?.(await describe(entry));
        await withCatalog(database, async () => {
          if ((await findEntry(database, ref))?.id !== entry.id)
            throw new StackstepError("conflict", `The stack ${labelOf(ref)} has just been renamed`);
          const { root } = stackLayout(entry.id);
          await store.commit([{ remove: only(stackKey(ref.project, ref.stack)) }, { remove: under(root) }]);
        });
        opened.delete(entry.id);
        return entry.id;
      } finally {
        await release();
      }
    },
    close: async () => opened.clear(),
  };
}
