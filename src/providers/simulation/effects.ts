// What a change does to an object whose type is in the catalogue, going by what its real provider answered.
import { cached } from "../../model/cached.ts";
import { keysOf } from "../../model/diff.ts";
import { formatPath, type PropertyPath } from "../../model/paths.ts";
import { containsUnknown, isArray, isPlainObject, isUnknown, own, reveal, type Value } from "../../model/values.ts";
import type { PackageSchema, TypeShape } from "../../ports/packages.ts";
import type { Behaviour, CataloguedShape } from "../catalogue/catalogue.ts";
import type { Change } from "../catalogue/format.ts";
import { sameInput } from "./diff.ts";

/** From least to most. With `unasked` there is an update, and a guess has to say whether it replaces. */
const EFFECTS = ["none", "update", "unasked", "may", "will"] as const;
export type Effect = (typeof EFFECTS)[number];

const most = (effects: readonly Effect[]): Effect => EFFECTS.findLast((each) => effects.includes(each)) ?? "none";

type Maybe = Value | undefined;
type Shapes = Readonly<Record<string, CataloguedShape>>;

/** A place in an object, with no secrets marked: its old and new input, and what the cloud last said is there. */
export interface Sides {
  readonly before: Maybe;
  readonly after: Maybe;
  readonly held: Maybe;
}

function childOf(value: Maybe, key: string | number): Maybe {
  if (isUnknown(value)) return value;
  const child = isArray(value) ? value[key as number] : isPlainObject(value) ? own(value, String(key)) : undefined;
  return child ?? undefined;
}

const inside = ({ before, after, held }: Sides, key: string | number): Sides => ({
  before: childOf(before, key),
  after: childOf(after, key),
  held: childOf(held, key),
});

const sizeOf = (value: Maybe) => (isArray(value) || isPlainObject(value) ? Object.keys(value).length : undefined);

function textOf(value: Value): string {
  if (!isPlainObject(value)) return isArray(value) ? `[${value.map(textOf)}]` : JSON.stringify(value);
  const keys = Object.keys(value).filter((key) => key !== "__defaults");
  return `{${keys.sort().map((key) => `${key}:${textOf(value[key] as Value)}`)}}`;
}

function isReordered({ before, after }: Sides): boolean {
  if (!isArray(before) || !isArray(after) || containsUnknown(after)) return false;
  return sameInput(before.map(textOf).sort(), after.map(textOf).sort());
}

/** Which ways a value that was there, and still is, may have gone. */
function directions(before: Value, after: Value): Change[] {
  if (isArray(before) && isArray(after)) {
    const holdsAll = (all: readonly Value[], some: readonly Value[]) => {
      const texts = new Set(all.map(textOf));
      return some.every((item) => texts.has(textOf(item)));
    };
    if (after.length > before.length && holdsAll(after, before)) return ["up"];
    return after.length < before.length && holdsAll(before, after) ? ["down"] : ["up", "down"];
  }
  const isOrdered = typeof before === typeof after && (typeof after === "number" || typeof after === "boolean");
  return isOrdered ? [Number(after) > Number(before) ? "up" : "down"] : ["up", "down"];
}

function plainEffect(shape: CataloguedShape, { on, kept }: Behaviour, sides: Sides): Effect {
  const given = (value: Maybe) => (sizeOf(value) === 0 ? undefined : value);
  const after = given(sides.after) ?? shape.default;
  if (kept && sides.after === undefined) return "none";
  const before = given(sides.before) ?? (kept ? given(sides.held) : undefined) ?? shape.default;
  if (sameInput(before, after)) return "none";
  if (before === undefined || after === undefined) return on[after === undefined ? "remove" : "add"];
  const [one, other = one] = directions(before, after).map((change) => on[change]);
  return one === other ? (one as Effect) : "may";
}

/** The fields of a block, or of each in a list of blocks. */
function blockOf(schema: PackageSchema, type: TypeShape): Shapes | undefined {
  const item = type.kind === "array" ? type.element : type;
  return item.kind === "object" ? schema.objectType(item.token) : undefined;
}

/** Gives the effect of the change at a path. `whole` has the object's properties. */
export function effectsOn(schema: PackageSchema, inputs: Shapes, whole: Sides): (path: PropertyPath) => Effect {
  function fieldsEffect(shapes: Shapes, sides: Sides): Effect {
    const [before, after] = [sides.before, sides.after].map((side) => (isPlainObject(side) ? side : {}));
    // An unknown block may hold anything, but what it held stands for that: types can hold themselves.
    const keys = keysOf(before ?? {}, after ?? {}).filter((key) => key !== "__defaults");
    return most(keys.map((key) => fieldEffect(shapes, key, sides)));
  }

  function blockEffect(shapes: Shapes, { on, kept }: Behaviour, sides: Sides): Effect {
    if (kept && sides.after === undefined) return "none";
    const isList = isArray(sides.before) || isArray(sides.after);
    const count = (value: Maybe) => (isArray(value) ? value.length : value === undefined ? 0 : 1);
    const [before, after] = [count(sides.before), count(sides.after)];
    const items = isList ? Array.from({ length: Math.max(before, after) }, (_, i) => inside(sides, i)) : [sides];
    const effects = items.map((item) => fieldsEffect(shapes, item));
    if (isUnknown(sides.after)) effects.push(on.add, on.remove);
    // A block that the cloud filled in was there all along.
    else if (before !== after && !(kept && before === 0 && !isList))
      effects.push(on[after > before ? "add" : "remove"]);
    return most(effects);
  }

  function fieldEffect(shapes: Shapes, key: string, parent: Sides): Effect {
    const [shape, sides] = [own(shapes, key), inside(parent, key)];
    if (sameInput(sides.before, sides.after)) return "none";
    const behaviour = shape?.behaviour;
    if (!behaviour) return "unasked";
    if (behaviour.unordered && isReordered(sides)) return "none";
    const block = behaviour.whole ? undefined : blockOf(schema, shape.type);
    const effect = block ? blockEffect(block, behaviour, sides) : plainEffect(shape, behaviour, sides);
    const isSwitchedOff = behaviour.onlyIf !== undefined && !childOf(parent.after, behaviour.onlyIf);
    return isSwitchedOff && effect !== "none" ? "update" : effect;
  }

  // A list or a map is judged whole, so its many differences share one answer.
  const effects = new Map<string, Effect>();
  const reordered = new Map<string, boolean>();
  return (path) => {
    let [shapes, parent] = [inputs, whole];
    for (let depth = 0; ; ) {
      const key = String(path[depth++]);
      const [shape, sides, place] = [own(shapes, key), inside(parent, key), formatPath(path.slice(0, depth))];
      const block = shape?.behaviour && !shape.behaviour.whole ? blockOf(schema, shape.type) : undefined;
      const index = path[depth];
      const isItem = typeof index === "number";
      if (!block || depth + Number(isItem) >= path.length) {
        return cached(effects, place, () => fieldEffect(shapes, key, parent));
      }
      if (shape?.behaviour?.unordered && cached(reordered, place, () => isReordered(sides))) return "none";
      [shapes, parent, depth] = isItem ? [block, inside(sides, index), depth + 1] : [block, sides, depth];
    }
  };
}

export const sidesOf = (before: Value, after: Value, held: Value): Sides => ({
  before: reveal(before),
  after: reveal(after),
  held: reveal(held),
});
