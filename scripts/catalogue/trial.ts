// Plans changes to a made-up object of one Terraform type, and tells which of them the provider would replace it for.
import {
  deepEqual,
  isArray,
  isObject,
  mapValues,
  type Properties,
  UNKNOWN,
  type Value,
} from "../../src/model/values.ts";
import { NO_INSTANCE, type Plan } from "../../src/node/terraform/client.ts";
import type { ObjectType, Type } from "../../src/node/terraform/schema.ts";
import type { Running } from "./providers.ts";
import { configOf, isCut, isInSet, isUnder, pathIn, type Slot, sample, slotsOf, valueIn } from "./slots.ts";
import { correctTexts, guessTexts } from "./texts.ts";

/** What a slot holds before and after: one of its samples, nothing, or a value that is not known yet. */
const MOVES = {
  up: [0, 1],
  down: [1, 0],
  add: [undefined, 1],
  remove: [1, undefined],
  unknown: [0, UNKNOWN],
} as const;
export type Move = keyof typeof MOVES;

/** Whether each replaces. A slot is absent if the provider would not say, or saw no change. */
export type Findings = Map<Slot, boolean>;

const ZEROS: Partial<Record<Type["kind"], Value>> = { string: "", number: 0, bool: false };
const MAX_CRASHES = 4;
/** Of one round of questions, which halves its slots after each refusal. */
const MAX_REFUSALS = 40;

const isRefused = (plan: Plan | undefined) => !plan || plan.problems.some(({ severity }) => severity === "error");
const halves = <T>(all: readonly T[]) => [all.slice(0, all.length >> 1), all.slice(all.length >> 1)];

export type Trial = Awaited<ReturnType<typeof startTrial>>;

export async function startTrial(provider: Running, name: string, type: ObjectType) {
  const slots = slotsOf(type);
  const byPath = new Map(slots.map((slot) => [slot.path, slot]));
  /** What plans to create gave each slot that was left out. */
  const leftOut = new Map<Slot, Value[]>();
  const creations = new Map<string, Value | undefined>();
  /** They are asked alone from then on. */
  const refused = new Set<Slot>();
  // The few types with too many slots take up to seconds for each plan.
  const mostPlans = isCut(slots) ? 24 : 2000;
  let plans = 0;
  let crashes = 0;
  let isLegacy = false;

  async function plan(state: Value, config: Properties): Promise<Plan | undefined> {
    if (crashes >= MAX_CRASHES || ++plans > mostPlans) return undefined;
    const answer = await provider.ask((client) => client.plan(name, { ...NO_INSTANCE, state }, config));
    if (!answer) crashes++;
    return answer;
  }

  /** The state that applying a plan might have left. */
  function settled(value: Value, of: Type, path: string): Value {
    const slot = byPath.get(path);
    // A value that the program does not give would make an item of a set another item.
    if (value === UNKNOWN && slot && !slot.children) return isInSet(slot) ? (ZEROS[of.kind] ?? null) : sample(slot, 0);
    if (value === UNKNOWN) return path === "id" ? "made-up" : of.kind === "list" || of.kind === "set" ? [] : null;
    if (isArray(value) && "element" in of)
      return value.map((item) => settled(item, of.element, item === UNKNOWN ? "?" : path));
    if (isObject(value) && of.kind === "map") return mapValues(value, (item) => settled(item, of.element, "?"));
    if (!isObject(value) || of.kind !== "object") return value;
    const prefix = path && `${path}.`;
    return Object.fromEntries(
      of.fields.map(({ name, type }) => [name, settled(value[name] ?? null, type, prefix + name)]),
    );
  }

  /** If the provider refuses to create it, the object is taken to be as its configuration says. */
  async function created(config: Properties): Promise<Value> {
    const key = JSON.stringify(config);
    if (!creations.has(key)) {
      const answer = await plan(null, config);
      const state = isRefused(answer) ? undefined : answer?.state;
      for (const slot of state ? slots : []) {
        const planned = valueIn(config, slot) === null ? valueIn(state as Value, slot) : undefined;
        if (planned !== undefined) leftOut.set(slot, [...(leftOut.get(slot) ?? []), planned]);
      }
      creations.set(key, settled(state ?? { ...config, id: UNKNOWN }, type, ""));
    }
    return creations.get(key) as Value;
  }

  /** Moves `some` at once, with `beside` set before and after. `undefined` if the provider refuses. */
  async function change(some: readonly Slot[], move: Move, beside: readonly Slot[] = []) {
    const [before, after] = MOVES[move].map((side) => {
      const values = new Map(beside.map((slot) => [slot, sample(slot, 1)]));
      if (side !== undefined) for (const slot of some) values.set(slot, side === UNKNOWN ? side : sample(slot, side));
      // A block that is added is absent before, and so are the blocks inside it.
      const outermost = some.filter((slot) => !some.some((outer) => outer.children && isUnder(slot, outer.path)));
      return configOf(slots, values, side === undefined ? [...outermost, ...beside] : [...some, ...beside]);
    }) as [Properties, Properties];
    const prior = await created(before);
    const answer = await plan(prior, after);
    if (!answer || isRefused(answer)) return undefined;
    const paths = answer.replacing.map((path) => pathIn(type, path));
    // Only the older of the two libraries that providers are written with adds this.
    isLegacy ||= paths.includes("id");
    const isChanged = (slot: Slot) => !deepEqual(valueIn(prior, slot) ?? null, valueIn(answer.state, slot) ?? null);
    return { paths: new Set(paths.filter((path) => path !== "id")), isChanged, prior, before };
  }

  /** One plan names each slot that replaces. Only a set, and the newer library's block, is named for all inside it. */
  async function ask(all: readonly Slot[], move: Move, beside: readonly Slot[] = []): Promise<Findings> {
    const findings: Findings = new Map();
    let refusals = 0;
    async function askOf(some: readonly Slot[]): Promise<void> {
      const answer = some.length > 0 && refusals < MAX_REFUSALS ? await change(some, move, beside) : undefined;
      if (!answer) {
        if (some.length === 1) refused.add(some[0] as Slot);
        if (some.length > 1 && refusals++ < MAX_REFUSALS) for (const half of halves(some)) await askOf(half);
        return;
      }
      const named = [...answer.paths];
      const wholes = named.filter(
        (path) => byPath.get(path)?.children && (!isLegacy || byPath.get(path)?.field.type.kind === "set"),
      );
      for (const slot of some) {
        const isInWhole = wholes.some((path) => isUnder(slot, path) || path === slot.path);
        if (isInWhole && some.length > 1) {
          // There may be hundreds, so each is asked only whether it can be added and whether it can be changed.
          if (move === "up" || move === "add" || move === "unknown" || slot.children) await askOf([slot]);
          continue;
        }
        const isOwn = (path: string) => byPath.get(path)?.parent === slot && !byPath.get(path)?.children;
        const replaces = isInWhole || answer.paths.has(slot.path) || named.some(isOwn);
        if (replaces || answer.isChanged(slot)) findings.set(slot, replaces);
      }
    }
    const apart = all.filter((slot) => refused.has(slot));
    await askOf(all.filter((slot) => !refused.has(slot)));
    for (const slot of apart) await askOf([slot]);
    return findings;
  }

  /** Those of `some` that replace through another attribute, as a label does through the labels in effect. */
  async function indirect(some: readonly Slot[]): Promise<Slot[]> {
    const answer = some.length > 0 ? await change(some, "up") : undefined;
    if (!answer?.paths.size) return [];
    const unmoved = (await plan(answer.prior, answer.before))?.replacing.map((path) => pathIn(type, path)) ?? [];
    // The newer library makes what is computed unknown at any change, and may then name it.
    const isNews = (path: string) => !unmoved.includes(path) && (isLegacy || !byPath.get(path)?.field.computed);
    if (![...answer.paths].some(isNews)) return [];
    if (some.length === 1) return [...some];
    const [first = [], second = []] = halves(some);
    return [...(await indirect(first)), ...(await indirect(second))];
  }

  /** For what was refused: with all else at the top unknown, a provider's checks across properties mostly stand back. */
  async function askBlindly(some: readonly Slot[], budget = { left: MAX_REFUSALS }): Promise<Findings> {
    if (budget.left === MAX_REFUSALS) crashes = 0;
    if (some.length === 0 || budget.left-- <= 0) return new Map();
    const others = slots.filter((slot) => !slot.parent && !slot.children);
    const [before, after] = [(slot: Slot) => sample(slot, 0), () => UNKNOWN].map((given) =>
      configOf(slots, new Map([...others, ...some].map((slot) => [slot, given(slot)])), some),
    ) as [Properties, Properties];
    const answer = await plan({ ...before, id: "made-up" }, after);
    if (answer && !isRefused(answer)) {
      const named = answer.replacing.map((path) => pathIn(type, path));
      const isWhole = (slot: Slot) => named.some((path) => isUnder(slot, path));
      if (some.length === 1 || !some.some(isWhole)) {
        return new Map(some.map((slot) => [slot, isWhole(slot) || named.includes(slot.path)]));
      }
      budget.left += 2;
    }
    const [first = [], second = []] = some.length > 1 ? halves(some) : [];
    return new Map([...(await askBlindly(first, budget)), ...(await askBlindly(second, budget))]);
  }

  guessTexts(slots);
  const everything = configOf(slots, new Map(slots.map((slot) => [slot, sample(slot, 0)])), slots);
  // Of a property that conflicts with another, the provider says nothing more.
  for (const config of [everything, configOf(slots, new Map(), [])]) {
    correctTexts(type, slots, (await provider.ask((client) => client.validate(name, config))) ?? []);
  }
  // Some checks want more than the schema requires, and say what.
  for (let more = true; more; ) {
    const answer = await plan(null, configOf(slots, new Map(), []));
    const errors = answer?.problems.filter(({ severity }) => severity === "error") ?? [];
    const message = errors
      .map(({ summary, detail }) => `${summary} ${detail}`)
      .filter((text) => /must|requir/i.test(text))
      .join(" ");
    const words = message.replace(/\[\d+\]/g, "").match(/\w+(\.\w+)*/g) ?? [];
    const wanted = slots.filter(
      ({ path, required }) => !required && words.some((word) => word.replace(/s$/, "") === path.replace(/s$/, "")),
    );
    const [first, ...rivals] = wanted;
    const isChoice = first && /either|one of/i.test(message);
    if (isChoice) first.rivals = rivals;
    for (const slot of isChoice ? [first] : wanted) slot.required = true;
    more = wanted.length > 0;
  }
  return { slots, ask, askBlindly, indirect, leftOut, isLegacy: () => isLegacy };
}
