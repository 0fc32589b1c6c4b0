// The places in a Terraform resource that a program can set, and configurations that set some of them.
import type { PropertyPath } from "../../src/model/paths.ts";
import { isArray, isObject, own, type Properties, type Value } from "../../src/model/values.ts";
import { type Field, isInput, type ObjectType, type Type } from "../../src/node/terraform/schema.ts";

export interface Slot {
  /** The names from the resource down, with dots between. A list of blocks is tried with one block. */
  readonly path: string;
  readonly field: Field;
  readonly parent: Slot | undefined;
  /** By the schema, or by a check of the provider's. */
  required: boolean;
  /** It is not required where one of these is set. */
  rivals?: readonly Slot[];
  /** Present for a block. */
  children?: Slot[];
  /** Two values that it takes, or that its items take. */
  texts: readonly [string, string];
}

/** A few types, such as a firewall's rules, nest into tens of thousands of places. Their deepest are left out. */
const MAX_SLOTS = 1200;
const NOT_ASKED = ["id", "tags_all", "timeouts"];

export function blockType({ type }: Field): ObjectType | undefined {
  const item = type.kind === "list" || type.kind === "set" ? type.element : type;
  return item.kind === "object" ? item : undefined;
}

/** Outer ones first. */
export function slotsOf(type: ObjectType): Slot[] {
  const all: Slot[] = [];
  const inside = ({ fields }: ObjectType, parent?: Slot) =>
    fields
      .filter((field) => isInput(field) && (parent || !NOT_ASKED.includes(field.name)))
      .map(
        (field): Slot => ({
          path: parent ? `${parent.path}.${field.name}` : field.name,
          field,
          parent,
          required: !!field.required,
          texts: ["", ""],
        }),
      );
  for (let level = inside(type); level.length > 0 && all.length + level.length <= MAX_SLOTS; ) {
    all.push(...level);
    level = level.flatMap((slot) => {
      const block = blockType(slot.field);
      if (block) slot.children = inside(block, slot);
      return slot.children ?? [];
    });
  }
  const kept = new Set(all);
  for (const slot of all) if (slot.children) slot.children = slot.children.filter((child) => kept.has(child));
  return all;
}

/** The second of a list or a map holds the first, and more. */
export function sample(slot: Slot, which: 0 | 1, type: Type = slot.field.type): Value {
  const items = (element: Type) => ([0, 1] as const).slice(0, which + 1).map((each) => sample(slot, each, element));
  switch (type.kind) {
    case "string":
      return slot.texts[which];
    case "number":
      return which ? 20 : 10;
    case "bool":
      return which === 1;
    case "list":
    case "set":
      return [...new Set(items(type.element))];
    case "map":
      return Object.fromEntries(items(type.element).map((item, index) => [`key${index}`, item]));
    case "dynamic":
      return { type: "string", value: slot.texts[which] };
    default:
      return type.kind === "object" ? {} : [];
  }
}

export const isCut = (slots: readonly Slot[]): boolean =>
  slots.some(({ field, children }) => children?.length === 0 && blockType(field)?.fields.some(isInput));

export const isInSet = ({ parent }: Slot): boolean => !!parent && (parent.field.type.kind === "set" || isInSet(parent));
export const isUnder = (slot: Slot, path: string): boolean => slot.path.startsWith(`${path}.`);

/** A configuration with these values, the blocks that hold `opened`, and what any of that requires. */
export function configOf(slots: readonly Slot[], values: ReadonlyMap<Slot, Value>, opened: readonly Slot[]) {
  const open = new Set<Slot>();
  for (const slot of opened) for (let outer = slot.parent; outer; outer = outer.parent) open.add(outer);
  function given(slot: Slot): Value | undefined {
    const isAsked = (each: Slot) => values.has(each) || open.has(each);
    if (!isAsked(slot) && slot.rivals?.some(isAsked)) return undefined;
    if (!slot.children) return values.has(slot) ? values.get(slot) : slot.required ? sample(slot, 0) : undefined;
    if (!values.has(slot) && !open.has(slot) && !slot.required) return undefined;
    return slot.field.type.kind === "object" ? objectOf(slot.children) : [objectOf(slot.children)];
  }
  const objectOf = (some: readonly Slot[]): Properties =>
    Object.fromEntries(some.map((slot) => [slot.field.name, given(slot)]).filter(([, value]) => value !== undefined));
  return objectOf(slots.filter(({ parent }) => !parent));
}

/** `undefined` if the block that would hold it is absent. */
export function valueIn(root: Value, slot: Slot): Value | undefined {
  const outer = slot.parent ? valueIn(root, slot.parent) : root;
  const block = isArray(outer) ? outer[0] : outer;
  return isObject(block) ? (own(block, slot.field.name) ?? null) : undefined;
}

/** As a slot's `path`. It ends at a map, whose keys are not names. */
export function pathIn(type: ObjectType, path: PropertyPath): string {
  const names: string[] = [];
  let block: ObjectType | undefined = type;
  for (const key of path.filter((each) => typeof each === "string")) {
    const field: Field | undefined = block?.fields.find(({ name }) => name === key);
    if (!field) break;
    names.push(key);
    block = blockType(field);
  }
  return names.join(".");
}
