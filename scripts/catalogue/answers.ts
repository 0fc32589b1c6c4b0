// Asks a provider what it does with each property of one type.
import { deepEqual, UNKNOWN } from "../../src/model/values.ts";
import type { ObjectType } from "../../src/node/terraform/schema.ts";
import type { Answer } from "./model.ts";
import type { Running } from "./providers.ts";
import { isInSet, type Slot } from "./slots.ts";
import { type Findings, type Move, startTrial, type Trial } from "./trial.ts";

/** By the path of Terraform's names. */
export type Answers = Record<string, Answer>;

/** What these get when left out is the provider's setting, and no fact about the type. */
const FROM_THE_PROVIDER = /^(region|project|zone|location)$/;

const may = (replaces: boolean | undefined) => (replaces ? "may" : undefined);
const will = (replaces: boolean | undefined) => (replaces ? "will" : undefined);

function whenLeftOut(trial: Trial, slot: Slot): Pick<Answer, "default" | "kept"> {
  const { computed, required, type, name } = slot.field;
  const [first = null, ...others] = trial.leftOut.get(slot) ?? [];
  if (required) return {};
  if (slot.children) return { kept: computed || first === UNKNOWN || undefined };
  const isFixed = first !== UNKNOWN && others.every((other) => deepEqual(other, first));
  if (isFixed && typeof first !== "object" && !(computed && FROM_THE_PROVIDER.test(name))) return { default: first };
  if (computed) return { kept: true };
  return type.kind === "bool" && trial.isLegacy() ? { default: false } : {};
}

async function switchOf(trial: Trial, slot: Slot): Promise<Slot | undefined> {
  for (const other of trial.slots) {
    if (other.parent !== slot.parent || other === slot || other.field.type.kind !== "bool") continue;
    if ((await trial.ask([slot], "up", [other])).get(slot)) return other;
  }
  return undefined;
}

export async function answersFor(provider: Running, name: string, type: ObjectType): Promise<Answers> {
  const trial = await startTrial(provider, name, type);
  const blocks = trial.slots.filter(({ children }) => children);
  const leaves = trial.slots.filter(({ children }) => !children);
  const optional = (slots: readonly Slot[]) => slots.filter(({ required }) => !required);
  const found: Record<Move, Findings> = {
    up: await trial.ask(leaves, "up"),
    down: await trial.ask(leaves, "down"),
    add: new Map([...(await trial.ask(optional(leaves), "add")), ...(await trial.ask(optional(blocks), "add"))]),
    remove: new Map([
      ...(await trial.ask(optional(leaves), "remove")),
      ...(await trial.ask(optional(blocks), "remove")),
    ]),
    unknown: new Map(),
  };
  const replaces = (slot: Slot) => found.up.get(slot) || found.down.get(slot);
  // An unknown value makes the whole of a set's item unknown, so there it tells nothing of its own slot.
  const isOpen = (slot: Slot) => !replaces(slot) && !(isInSet(slot) && found.up.has(slot));
  found.unknown = await trial.ask(leaves.filter(isOpen), "unknown");
  const unanswered = leaves.filter((slot) => ![found.up, found.down, found.unknown].some((each) => each.has(slot)));
  for (const [slot, answer] of await trial.askBlindly(unanswered)) found.unknown.set(slot, answer);
  for (const slot of await trial.indirect(leaves.filter((slot) => found.up.get(slot) === false && !replaces(slot)))) {
    for (const move of ["up", "down", "add", "remove"] as const) found[move].set(slot, true);
  }

  async function leafAnswer(slot: Slot): Promise<Answer | undefined> {
    let [up, down] = [found.up.get(slot), found.down.get(slot)];
    const unknown = found.unknown.get(slot);
    let onlyIf: Slot | undefined;
    let doubted = false;
    if (up !== undefined && down !== undefined && up !== down) {
      // It may have been the company that it changed in.
      const alone = [(await trial.ask([slot], "up")).get(slot), (await trial.ask([slot], "down")).get(slot)];
      if (alone.includes(true)) [up, down] = alone;
      else {
        onlyIf = await switchOf(trial, slot);
        doubted = !onlyIf;
        if (onlyIf) [up, down] = [true, true];
      }
    }
    const isSeen = up !== undefined || down !== undefined;
    [up, down] = [up ?? down ?? unknown, down ?? up ?? unknown];
    if (up === undefined) return slot.field.writeOnly ? { on: {} } : undefined;
    const add = !slot.field.required && (onlyIf ? true : (found.add.get(slot) ?? up));
    const remove = !slot.field.required && (onlyIf ? true : (found.remove.get(slot) ?? add));
    if (doubted) return { on: { add: may(add), remove: may(remove), up: may(up), down: may(down) } };
    // To some checks an unknown value looks like none.
    if (isSeen && unknown && !up && !down && !remove) return { on: { add: will(add), up: "may", down: "may" } };
    return { on: { add: will(add), remove: will(remove), up: will(up), down: will(down) }, onlyIf: onlyIf?.field.name };
  }

  /** A block that is required cannot be tried absent. Another of it replaces if what it requires does. */
  function blockAnswer(slot: Slot): Answer {
    const needs = slot.children?.some((child) => child.field.required && replaces(child));
    const add = found.add.get(slot) ?? needs;
    return { on: { add: will(add), remove: will(found.remove.get(slot) ?? add) } };
  }

  const answers: Answers = {};
  for (const slot of trial.slots) {
    const answer = slot.children ? blockAnswer(slot) : await leafAnswer(slot);
    const unordered = (slot.field.type.kind === "set" && !slot.field.single) || undefined;
    if (answer) answers[slot.path] = { ...answer, ...whenLeftOut(trial, slot), unordered };
  }
  return answers;
}
