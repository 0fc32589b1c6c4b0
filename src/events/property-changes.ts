// Which properties a step changes, or two states differ in, with the values on either side.
import type { PropertyChange } from "../model/changes.ts";
import { type Comparison, differences } from "../model/diff.ts";
import { coveredAt, descend, type PathTree, pathTree } from "../model/path-tree.ts";
import { depthUntil, formatPath, type PropertyPath, parsePathOrKey, valueAt } from "../model/paths.ts";
import type { ResourceState } from "../model/resource.ts";
import type { DetailedDiff, StepReport } from "../model/steps.ts";
import {
  deepEqual,
  isArray,
  isPlainObject,
  isSealedSecret,
  isUnknown,
  own,
  type Properties,
  type Value,
} from "../model/values.ts";

type Change = Omit<PropertyChange, "path"> & { readonly path: PropertyPath };

/** Providers keep their own notes, such as `__defaults`, among a resource's properties. */
export const isInternalKey = (key: string): boolean => key.startsWith("__") && key !== "__proto__";

/** For a refresh, give the step of its resource-outputs event. */
export function propertyChangesOfStep(step: StepReport): PropertyChange[] {
  const { op, old, new: next } = step;
  if (op === "same") return [];
  const hideDiff = (next ?? old)?.hideDiff;
  // Most steps of a large run are plain creates or deletes, which need no comparing.
  if (!old !== !next && !hideDiff?.length) return everyProperty((next ?? old)?.inputs ?? {}, !old);
  return finish(changesOf(step), hideDiff);
}

function everyProperty(inputs: Properties, added: boolean): PropertyChange[] {
  const changes: PropertyChange[] = [];
  for (const key of Object.keys(inputs)) {
    const value = inputs[key];
    if (value === null || value === undefined || isInternalKey(key)) continue;
    const path = formatPath([key]);
    changes.push(
      added
        ? { path, kind: "add", replaces: false, after: value }
        : { path, kind: "delete", replaces: false, before: value },
    );
  }
  return changes;
}

/**
 * The inputs that differ or, if none does, the outputs. An absent state has no properties.
 * Secrets are compared whole, so give them open. The values are taken from `shown`, the same two states blinded.
 */
export function propertyChangesBetween(
  before: ResourceState | undefined,
  after: ResourceState | undefined,
  shown = [before, after],
): PropertyChange[] {
  const inputs = compare(before?.inputs ?? {}, after?.inputs ?? {});
  const byOutputs = inputs.length === 0 && before && after;
  const [olds, news] = shown.map((state) => (byOutputs ? state?.outputs : state?.inputs));
  const changes = (byOutputs ? compare(before.outputs, after.outputs) : inputs).map((change) => ({
    ...change,
    before: change.kind === "add" ? undefined : visibleAt(olds, change.path),
    after: change.kind === "delete" ? undefined : visibleAt(news, change.path),
  }));
  return finish(changes, (after ?? before)?.hideDiff);
}

const visibleAt = (root: Properties | undefined, path: PropertyPath) =>
  root && valueAt(root, path.slice(0, visibleDepth(root, path)));

function changesOf(step: StepReport): Change[] {
  const { op, old, new: next } = step;
  if (!old || !next) return compare(old?.inputs ?? {}, next?.inputs ?? {});
  if (op === "refresh") return withNamed(compare(old.outputs, next.outputs), step.diffs, old, next.outputs);

  const changes = Object.keys(step.detailedDiff ?? {}).length
    ? fromDetailedDiff(step.detailedDiff ?? {}, old, next)
    : fromNames(step, old, next);
  if (step.keys?.includes("provider") && old.provider !== next.provider)
    changes.push({ path: ["provider"], kind: "update", replaces: true, before: old.provider, after: next.provider });
  return changes;
}

function fromDetailedDiff(detailedDiff: DetailedDiff, old: ResourceState, next: ResourceState): Change[] {
  const changes: Change[] = [];
  for (const [text, { kind, inputDiff }] of Object.entries(detailedDiff)) {
    const whole = parsePathOrKey(text);
    const path = whole.slice(0, Math.min(visibleDepth(old.inputs, whole), visibleDepth(next.inputs, whole)));
    const before = (inputDiff ? undefined : valueAt(old.outputs, path)) ?? valueAt(old.inputs, path);
    const after = valueAt(next.inputs, path);
    // Markers such as `#initerror` are not properties.
    if (before === undefined && after === undefined && text.startsWith("#")) continue;
    const replaces = kind.endsWith("-replace");
    if (path.length < whole.length) changes.push({ path, kind: kindOf(before, after), replaces, before, after });
    else if (kind.startsWith("add")) changes.push({ path, kind: "add", replaces, after });
    else if (kind.startsWith("delete")) changes.push({ path, kind: "delete", replaces, before });
    else changes.push({ path, kind: "update", replaces, before, after });
  }
  return changes;
}

/** How much of a path can be followed before a blinded secret or an unknown value hides the rest. */
const visibleDepth = (root: Properties, path: PropertyPath): number =>
  depthUntil(root, path, (value) => isSealedSecret(value) || isUnknown(value));

/** The provider named only top-level properties, or none, so the inputs are compared here. */
function fromNames(step: StepReport, old: ResourceState, next: ResourceState): Change[] {
  const replacing = new Set(step.keys);
  const named = new Set([...(step.diffs ?? []), ...replacing]);
  const found = compare(old.inputs, next.inputs).filter(({ path }) => !step.diffs?.length || named.has(`${path[0]}`));
  return withNamed(found, named, old, next.inputs).map((change) => ({
    ...change,
    replaces: replacing.has(`${change.path[0]}`),
  }));
}

/** Adds the properties that are said to have changed and look the same: blinded secrets, and drifted values. */
function withNamed(found: Change[], names: Iterable<string> | undefined, old: ResourceState, next: Properties) {
  const seen = new Set(found.map(({ path }) => path[0]));
  for (const name of names ?? []) {
    const after = own(next, name);
    if (seen.has(name) || after === undefined) continue;
    seen.add(name);
    const before = own(old.outputs, name) ?? own(old.inputs, name);
    found.push({ path: [name], kind: kindOf(before, after), replaces: false, before, after });
  }
  return found;
}

const kindOf = (before: Value | undefined, after: Value | undefined): PropertyChange["kind"] =>
  before === undefined ? "add" : after === undefined ? "delete" : "update";

/** A reader is shown whatever looks different. */
const AS_SHOWN: Comparison = { same: deepEqual, ignoresKey: isInternalKey };

const compare = (before: Properties, after: Properties): Change[] =>
  differences(before, after, AS_SHOWN).map((found) => ({
    ...found,
    kind: kindOf(found.before, found.after),
    replaces: false,
  }));

/** One change for each path. A path that `hideDiff` covers is listed with no values. */
function finish(changes: readonly Change[], hideDiff: readonly string[] = []): PropertyChange[] {
  const hidden = pathTree(hideDiff.map(parsePathOrKey));
  const byPath = new Map<string, PropertyChange>();
  for (const change of changes) {
    const cover = coveredAt(hidden, change.path);
    const path = formatPath(change.path.slice(0, cover));
    const kind = cover !== undefined && cover < change.path.length ? "update" : change.kind;
    const replaces = change.replaces || byPath.get(path)?.replaces === true;
    const side = (name: "before" | "after") => {
      const value = change[name];
      if (cover !== undefined || value === undefined) return undefined;
      return { [name]: masked(value, change.path.reduce(descend, [hidden])) };
    };
    byPath.set(path, { path, kind, replaces, ...side("before"), ...side("after") });
  }
  return [...byPath.values()];
}

/** A value that is shown whole may hold a hidden path further down. */
function masked(value: Value, below: readonly PathTree[]): Value {
  if (below.every((tree) => !tree.ends && tree.below.size === 0)) return value;
  if (below.some(({ ends }) => ends)) return "[hidden]";
  if (isArray(value)) return value.map((item, i) => masked(item, descend(below, i)));
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, masked(item, descend(below, key))]));
}
