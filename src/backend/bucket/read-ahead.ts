// A run's first steps each read a few files, one step after another. Asked for at once, they cost one round trip.
import type { BlobStore } from "../../ports/blobs.ts";

/** Only a lock's holder reads ahead, so a stale answer is as if the run had begun this much sooner. */
const FRESH_MS = 1000;

export type Reader = Pick<BlobStore, "get" | "list">;

export interface ReadingAhead {
  /** Its reads go to the store. Its writes drop the early answers that they outdate. */
  readonly blobs: BlobStore;
  /** Takes an early answer where there is a fresh one. It is not for a record that is about to be changed. */
  readonly recent: Reader;
  /** Returns the function that drops these answers. */
  readAhead(keys: readonly string[], prefixes: readonly string[]): () => void;
}

function earlyAnswers<T>(ask: (path: string) => Promise<T>) {
  const answers = new Map<string, { readonly asked: number; readonly answer: Promise<T> }>();
  return {
    answers,
    add(path: string): void {
      const answer = ask(path);
      answers.set(path, { asked: Date.now(), answer });
      answer.catch(() => answers.delete(path));
    },
    read(path: string): Promise<T> {
      const early = answers.get(path);
      return early && Math.abs(Date.now() - early.asked) < FRESH_MS ? early.answer : ask(path);
    },
  };
}

export function readingAhead(store: BlobStore): ReadingAhead {
  const direct: Reader = { get: (key) => store.get(key), list: (prefix) => store.list(prefix) };
  const [gets, lists] = [earlyAnswers(direct.get), earlyAnswers(direct.list)];

  function drop(isOutdated: (path: string) => boolean): void {
    for (const { answers } of [gets, lists])
      for (const path of answers.keys()) if (isOutdated(path)) answers.delete(path);
  }
  const writing = <T>(key: string, write: Promise<T>) => write.finally(() => drop((path) => key.startsWith(path)));

  return {
    blobs: {
      ...direct,
      put: (key, bytes, condition) => writing(key, store.put(key, bytes, condition)),
      remove: (key) => writing(key, store.remove(key)),
    },
    recent: { get: gets.read, list: lists.read },
    readAhead(keys, prefixes) {
      for (const key of keys) gets.add(key);
      for (const prefix of prefixes) lists.add(prefix);
      return () => drop((path) => keys.includes(path) || prefixes.includes(path));
    },
  };
}
