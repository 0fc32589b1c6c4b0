import { type IDBPDatabase, openDB, unwrap } from "idb";
import { messageOf, StackstepError } from "../model/errors.ts";
import { closedError, nameOf, storeFailure } from "./errors.ts";
import type { KeyRange, Store } from "./store.ts";

export const DATABASE_NAME = "stackstep";
/** The version of the stored format, which is also the database's. Version 2 only adds that a record may be gzipped. */
export const FORMAT_VERSION = 2;
const RECORDS = "records";
/** An open that queues behind another tab's blocked upgrade is told nothing, so only time reveals it. */
const OPEN_TIMEOUT_MS = 30_000;

const newerFormat = () =>
  new StackstepError(
    "newer-format",
    "The database was upgraded by a newer release of Stackstep. Reload the page to get that release",
  );

const blocked = () =>
  new StackstepError(
    "storage-blocked",
    "Another tab holds the database open in an older format. Close this site's other tabs, and try again",
  );

const unavailable = (cause: string) =>
  new StackstepError(
    "storage-unavailable",
    `IndexedDB is not available here (${cause}). To work without saving anything, pass storage: "memory"`,
  );

function openDatabase(name: string, version: number, onLost: (why: StackstepError) => void): Promise<IDBPDatabase> {
  return new Promise((resolve, reject) => {
    if (typeof indexedDB === "undefined") throw unavailable("there is no indexedDB");
    let abandoned = false;
    const abandon = (error: StackstepError) => {
      abandoned = true;
      clearTimeout(timer);
      reject(error);
    };
    const timer = setTimeout(() => abandon(blocked()), OPEN_TIMEOUT_MS);
    const open = async () => {
      const database = await openDB(name, version, {
        upgrade: (fresh) => {
          if (!fresh.objectStoreNames.contains(RECORDS)) fresh.createObjectStore(RECORDS);
        },
        blocked: () => abandon(blocked()),
        blocking: (_, wanted) => {
          database.close();
          onLost(wanted === null ? unavailable("the database was deleted") : newerFormat());
        },
        terminated: () => onLost(unavailable("the browser closed the database")),
      });
      clearTimeout(timer);
      if (abandoned) database.close();
      else resolve(database);
    };
    open().catch((error) => abandon(nameOf(error) === "VersionError" ? newerFormat() : unavailable(messageOf(error))));
  });
}

export async function indexedDbStore(name = DATABASE_NAME, version = FORMAT_VERSION): Promise<Store> {
  let lost: StackstepError | undefined;
  const database = await openDatabase(name, version, (why) => {
    lost ??= why;
  });
  const bounds = ({ from, to }: KeyRange) => IDBKeyRange.bound(from, to, false, true);
  async function attempt<T>(doing: string, work: () => Promise<T>): Promise<T> {
    if (lost) throw lost;
    try {
      return await work();
    } catch (error) {
      throw storeFailure(doing, error);
    }
  }

  return {
    get: (key) => attempt("read", () => database.get(RECORDS, key)),
    scan: (range) =>
      attempt("read", async () => {
        const { store, done } = database.transaction(RECORDS);
        const [keys, values] = await Promise.all([store.getAllKeys(bounds(range)), store.getAll(bounds(range)), done]);
        return keys.map((key, i) => [key as string, values[i]]);
      }),
    commit: (writes) =>
      attempt("write to", async () => {
        const transaction = database.transaction(RECORDS, "readwrite", { durability: "strict" });
        // Only the transaction's fate matters, so its requests need no promises.
        const records = unwrap(transaction.store);
        try {
          for (const write of writes) {
            if ("remove" in write) records.delete(bounds(write.remove));
            else records.put(write.value, write.key);
          }
          transaction.commit();
        } catch (error) {
          transaction.done.catch(() => {});
          transaction.abort();
          throw error;
        }
        await transaction.done.catch((error) => Promise.reject(transaction.error ?? error));
      }),
    close() {
      lost = closedError();
      database.close();
    },
  };
}
