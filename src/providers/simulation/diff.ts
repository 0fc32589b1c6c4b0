// How a simulated provider answers a diff.
import { isInternalKey } from "../../events/property-changes.ts";
import { type Comparison, type Difference, differences, keysOf } from "../../model/diff.ts";
import { coveredAt, pathTree } from "../../model/path-tree.ts";
import { formatPath, parsePathOrKey } from "../../model/paths.ts";
import type { DiffKind, PropertyDiff } from "../../model/steps.ts";
import {
  deepEqual,
  isArchive,
  isAsset,
  isSecret,
  own,
  type Properties,
  reveal,
  setOwn,
  type Value,
} from "../../model/values.ts";
import type { DiffRequest, DiffResult, SimulatedDiff } from "../../ports/provider.ts";
import { isAutomaticName } from "./identity.ts";
import { nameProperty } from "./naming.ts";
import type { Subject } from "./subject.ts";
import type { StoredObject } from "./world.ts";

export interface Verdict {
  readonly effect: "none" | "update" | "may" | "will";
  readonly guessed?: boolean;
}

/** Takes the properties that are compared and the old outputs, and judges each difference between them. */
export type ReplacementRule = (olds: Properties, news: Properties, held: Properties) => (found: Difference) => Verdict;

type Maybe = Value | undefined;

const open = (value: Maybe): Maybe => (value === undefined ? undefined : reveal(value));
const isScalar = (value: Maybe) => value !== undefined && typeof value !== "object";
const hasContent = (value: Value) => isAsset(value) || isArchive(value);

/** Real providers store `-1` as `"-1"` where their schema says so, and tell assets apart by content. */
function sameLeaf(before: Value, after: Value): boolean {
  if (isScalar(before) && isScalar(after)) return String(before) === String(after);
  if (!hasContent(before) || !hasContent(after)) return deepEqual(before, after);
  if (before.hash && after.hash) return before.hash === after.hash;
  // The simulation downloads nothing, so what a real run hashed has not changed if it comes from the same place.
  return keysOf(before, after).every((key) => key === "hash" || sameInput(own(before, key), own(after, key)));
}

const AS_A_PROVIDER: Comparison = {
  // A path into a secret would show its keys, so the secret changes as a whole.
  same: (a, b) => (isSecret(a) || isSecret(b) ? sameInput(a, b) : sameLeaf(a ?? null, b ?? null)),
  ignoresKey: (key) => key === "__defaults",
  unknownsDiffer: true,
};

export const sameInput = (a: Maybe, b: Maybe): boolean => differences(open(a), open(b), AS_A_PROVIDER).length === 0;

/** Whether some part of `after` is secret that was readable in `before`. */
export function hidesMore(before: Maybe, after: Maybe): boolean {
  if (isSecret(before) || typeof after !== "object" || after === null) return false;
  if (isSecret(after)) return true;
  const parts = typeof before === "object" && before !== null ? (before as Properties) : undefined;
  return Object.entries(after).some(([key, part]) => hidesMore(own(parts, key), part));
}

/** The properties that were changed behind the engine's back, once a refresh has brought the change into the state. */
function noticedDrift({ shape }: Subject, request: DiffRequest, object: StoredObject | undefined): string[] {
  return (object?.drifted ?? []).filter((key) => {
    if (!sameInput(own(request.oldOutputs, key), own(object?.outputs, key))) return false;
    if (Object.hasOwn(request.news, key)) return true;
    // What the program leaves out is put back only if the cloud would have left it out too.
    return own(shape?.inputs, key) !== undefined && !own(shape?.outputs, key)?.required;
  });
}

function kindOf({ before, after }: Difference, replaces: boolean): DiffKind {
  const kind = (before ?? null) === null ? "add" : (after ?? null) === null ? "delete" : "update";
  return replaces ? `${kind}-replace` : kind;
}

/** Compares inputs with inputs, since a real provider's outputs restate them in ways that only it understands. */
export function diff(
  subject: Subject,
  request: DiffRequest,
  rule: ReplacementRule,
  object?: StoredObject,
): SimulatedDiff {
  const { oldInputs, oldOutputs, news } = request;
  const ignored = pathTree(request.ignoreChanges.map(parsePathOrKey));
  const drifted = new Set(noticedDrift(subject, request, object));
  const detailedDiff: Record<string, PropertyDiff> = {};
  const [diffs, replaces] = [new Set<string>(), new Set<string>()];

  const verdicts: Verdict[] = [];
  const olds = { ...oldInputs, ...Object.fromEntries([...drifted].map((key) => [key, own(oldOutputs, key) ?? null])) };
  const judge = rule(olds, news, oldOutputs);

  for (const key of keysOf(oldInputs, news)) if (!drifted.has(key)) compare(key, true);
  for (const key of drifted) compare(key, false);

  function compare(key: string, inputDiff: boolean): void {
    if (isInternalKey(key) && key !== "__provider") return;
    const [before, after] = [own(inputDiff ? oldInputs : oldOutputs, key), own(news, key)];
    // Check cannot tell an object that has no inputs from a new one, and names both.
    const isNameless = subject.schema?.advisory && Object.keys(oldInputs).length === 0;
    if (isNameless && key === nameProperty(subject) && isAutomaticName(after)) return;
    for (const found of differences(before, after, AS_A_PROVIDER)) {
      const difference = { path: [key, ...found.path], before: open(found.before), after: open(found.after) };
      if (coveredAt(ignored, difference.path) !== undefined) continue;
      const verdict = judge(difference);
      if (verdict.effect === "none") continue;
      verdicts.push(verdict);
      const isReplacing = verdict.effect !== "update";
      setOwn(detailedDiff, formatPath(difference.path), { kind: kindOf(difference, isReplacing), inputDiff });
      diffs.add(key);
      if (isReplacing) replaces.add(key);
    }
    // Without an update, the value would stay readable among the outputs.
    if (!diffs.has(key) && hidesMore(own(oldInputs, key), after)) {
      setOwn(detailedDiff, formatPath([key]), { kind: "update", inputDiff: true });
      diffs.add(key);
    }
  }

  if (diffs.size === 0) return { changes: "none" };
  // One property that is known to replace settles it, whatever the others do.
  const known = verdicts.filter(({ guessed }) => !guessed).map(({ effect }) => effect);
  const guessed = known.length < verdicts.length && !known.includes("will");
  const uncertain = known.includes("may") && !verdicts.some(({ effect }) => effect === "will");
  const result = { changes: "some", diffs: [...diffs], replaces: [...replaces], detailedDiff, guessed } as const;
  return uncertain ? { ...result, uncertain } : result;
}

export const PLACES = ["region", "location", "project", "zone"];

/** A provider is replaced, and its resources with it, only if it moves from one stated place to another. */
export function diffConfig({ oldInputs, news }: DiffRequest): DiffResult {
  const diffs = keysOf(oldInputs, news).filter(
    (key) => !isInternalKey(key) && !sameInput(own(oldInputs, key), own(news, key)),
  );
  const replaces = diffs.filter((key) => PLACES.includes(key) && key in oldInputs && key in news);
  return diffs.length === 0 ? { changes: "none" } : { changes: "some", diffs, replaces, guessed: replaces.length > 0 };
}
