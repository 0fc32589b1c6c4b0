// What waits in this database until a shared backend can be reached again.
import type { Outbox } from "../backend/port.ts";
import { only, type Store, scoped, under } from "./store.ts";

export function outboxIn(database: Store): Outbox {
  const store = scoped(database, "outbox/");
  return {
    set: (key, bytes) => store.commit([bytes ? { key, value: bytes } : { remove: only(key) }]),
    under: (folder) => store.scan(under(folder.slice(0, -1))) as ReturnType<Outbox["under"]>,
  };
}
