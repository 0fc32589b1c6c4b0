// All that a simulated cloud holds: its objects, the IDs of those that are gone, and its settings.
//
// Its records, in format version 1:
//
// - `format`: `{ version: 1 }`. Any other version is refused.
// - `settings`: the `SimulationSettings`.
// - `object//<id>`: a `StoredObject`, or `object/<type>/<id>` for one that is `assumed`.
//
// A removed object's record becomes `{ gone: n }`. Past `MAX_GONE` the oldest goes, and its ID counts as never seen.
import type { SimulationSettings } from "../../api/cloud.ts";
import { StackstepError } from "../../model/errors.ts";
import { isUrn, typeOf } from "../../model/urn.ts";
import { isObject, type Properties } from "../../model/values.ts";
import { tokenKey } from "../schema/tokens.ts";
import { openRecords } from "./records.ts";
import type { SimulationStore } from "./store.ts";

export type StoredObject = {
  readonly id: string;
  readonly type: string;
  readonly urn?: string;
  readonly inputs: Properties;
  readonly outputs: Properties;
  /** It was not made here, but taken to exist. Real clouds give one ID to objects of several types. */
  readonly assumed?: boolean;
  /** It was made up for an import, and takes its inputs from the first program that describes it. */
  readonly blank?: boolean;
  /** The properties that were changed behind the engine's back. */
  readonly drifted?: readonly string[];
};

export interface World {
  all(): StoredObject[];
  find(type: string, id: string): StoredObject | undefined;
  withId(id: string): StoredObject[];
  /** The objects that were made for this URN, or for any URN of this type. */
  madeFor(urnOrType: string): ReadonlySet<StoredObject>;
  /** The objects for which `labelsOf` gave this label. */
  labelled(label: string): ReadonlySet<StoredObject>;
  /** It existed and was removed. An ID that is neither found nor gone has never been seen. */
  isGone(type: string, id: string): boolean;
  save(object: StoredObject): Promise<void>;
  remove(object: Pick<StoredObject, "id" | "type" | "assumed">): Promise<void>;
  /** IDs that a state has shown and no object here has. They are never given out. Not stored. */
  readonly elsewhere: Set<string>;
  /** For each call that a fault holds up: ends its delay, and resolves once it has landed. */
  readonly underWay: Set<() => Promise<unknown>>;
  /** The same object until an answer could be another. Under a fault it never is. */
  stamp(): object;
  settings(): SimulationSettings;
  saveSettings(settings: SimulationSettings): Promise<void>;
}

const OBJECT = "object/";
const SETTINGS = "settings";
/** How many removals are remembered, so that storage stays bounded. */
const MAX_GONE = 20_000;
const NONE: ReadonlySet<StoredObject> = new Set();

const assumedKey = (type: string, id: string) => `${OBJECT}${tokenKey(type)}/${id}`;
const ownKey = (id: string) => `${OBJECT}/${id}`;
const keyOf = (object: Pick<StoredObject, "id" | "type" | "assumed">) =>
  object.assumed ? assumedKey(object.type, object.id) : ownKey(object.id);

function asObject(key: string, record: Properties): StoredObject {
  const { id, type, inputs, outputs } = record;
  if (typeof id === "string" && typeof type === "string" && isObject(inputs) && isObject(outputs)) {
    return record as StoredObject;
  }
  const message = `The simulated cloud's record ${JSON.stringify(key)} needs an id, a type, inputs and outputs`;
  throw new StackstepError("invalid-file", message);
}

export async function openWorld(store: SimulationStore, labelsOf: (object: StoredObject) => string[]): Promise<World> {
  const objects = new Map<string, StoredObject>();
  const index = new Map<string, Set<StoredObject>>();
  /** Key to the number of its removal, oldest first. */
  let gone = new Map<string, number>();
  let removals = 0;
  const elsewhere = new Set<string>();
  let stamp: { readonly elsewhere: number } | undefined;
  const labels = (object: StoredObject) => [
    `id ${object.id}`,
    ...(object.urn && isUrn(object.urn) ? [`for ${object.urn}`, `for ${typeOf(object.urn)}`] : []),
    ...labelsOf(object),
  ];

  const records = await openRecords(store, (key, record) => {
    stamp = undefined;
    if (!key.startsWith(OBJECT)) return;
    const old = objects.get(key);
    for (const label of old ? labels(old) : []) {
      const holders = index.get(label);
      if (holders?.delete(old as StoredObject) && holders.size === 0) index.delete(label);
    }
    gone.delete(key);
    if (record && typeof record.gone !== "number") {
      const object = asObject(key, record);
      objects.set(key, object);
      for (const label of labels(object)) index.set(label, (index.get(label) ?? new Set()).add(object));
      return;
    }
    objects.delete(key);
    if (!record) return;
    gone.set(key, record.gone as number);
    removals = Math.max(removals, record.gone as number);
  });
  gone = new Map([...gone].sort(([, a], [, b]) => a - b));
  const oldestFirst = gone.keys();

  const settings = (): SimulationSettings => records.get(SETTINGS) ?? {};
  const labelled = (label: string) => index.get(label) ?? NONE;
  const find = (type: string, id: string) => {
    const key = assumedKey(type, id);
    return gone.has(key) ? undefined : (objects.get(key) ?? objects.get(ownKey(id)));
  };
  return {
    all: () => [...objects.values()],
    find,
    withId: (id) => [...labelled(`id ${id}`)],
    madeFor: (urnOrType) => labelled(`for ${urnOrType}`),
    labelled,
    isGone: (type, id) => !find(type, id) && (gone.has(ownKey(id)) || gone.has(assumedKey(type, id))),
    save(object) {
      const assumedRecord = assumedKey(object.type, object.id);
      if (!object.assumed && records.get(assumedRecord)) void records.set(assumedRecord, undefined);
      return records.set(keyOf(object), object);
    },
    remove(object) {
      if (gone.size >= MAX_GONE) void records.set(oldestFirst.next().value as string, undefined);
      return records.set(keyOf(object), { gone: removals + 1 });
    },
    elsewhere,
    underWay: new Set(),
    stamp() {
      if (stamp?.elsewhere !== elsewhere.size || settings().faults?.length) stamp = { elsewhere: elsewhere.size };
      return stamp;
    },
    settings,
    saveSettings: (settings) => records.set(SETTINGS, settings as Properties),
  };
}
