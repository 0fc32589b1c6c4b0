// Keeps a simulated cloud's records in memory, and writes their changes to its store.
import { messageOf, StackstepError } from "../../model/errors.ts";
import type { Properties } from "../../model/values.ts";
import type { SimulationStore } from "./store.ts";

const FORMAT_KEY = "format";
const FORMAT_VERSION = 1;

/** A store's records in memory. A change shows at once, and changes made close together share one write. */
export interface Records {
  get(key: string): Properties | undefined;
  /** Resolves when the change is durable. If the write fails, the change is undone. */
  set(key: string, record: Properties | undefined): Promise<void>;
}

/** Told of every record that is loaded, changed or put back, so that indexes stay true. */
export type RecordListener = (key: string, record: Properties | undefined) => void;

export async function openRecords(store: SimulationStore, listener: RecordListener): Promise<Records> {
  const current = new Map(await store.load());
  const version = current.get(FORMAT_KEY)?.version ?? FORMAT_VERSION;
  if (version !== FORMAT_VERSION) {
    const message = `The simulated cloud is stored in format ${version}, and this Stackstep reads ${FORMAT_VERSION}`;
    throw new StackstepError("newer-format", message);
  }
  for (const [key, record] of current) listener(key, record);

  /** For each key that waits to be written: what it held before. */
  let waiting = new Map<string, Properties | undefined>();
  let nextWrite: Promise<void> | undefined;
  let lastWrite: Promise<unknown> = Promise.resolve();

  function apply(key: string, record: Properties | undefined): void {
    listener(key, record);
    if (record) current.set(key, record);
    else current.delete(key);
  }

  async function write(): Promise<void> {
    const undo = waiting;
    waiting = new Map();
    nextWrite = undefined;
    try {
      await store.write(new Map([...undo.keys()].map((key) => [key, current.get(key)])));
    } catch (cause) {
      for (const [key, before] of undo) {
        if (waiting.has(key)) waiting.set(key, before);
        else apply(key, before);
      }
      const code = cause instanceof StackstepError ? cause.code : "storage-failed";
      throw new StackstepError(code, `The simulated cloud could not be saved: ${messageOf(cause)}`, { cause });
    }
  }

  function stage(key: string, record: Properties | undefined): void {
    if (!waiting.has(key)) waiting.set(key, current.get(key));
    apply(key, record);
  }

  return {
    get: (key) => current.get(key),
    set(key, record) {
      if (!current.has(FORMAT_KEY)) stage(FORMAT_KEY, { version: FORMAT_VERSION });
      stage(key, record);
      if (!nextWrite) {
        nextWrite = lastWrite.then(write);
        lastWrite = nextWrite.catch(() => {});
      }
      return nextWrite;
    },
  };
}
