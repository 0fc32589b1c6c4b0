// What a provider's plan changes, in Pulumi's terms, and whether that replaces the object.
import { keysOf } from "../../model/diff.ts";
import { formatPath, type PropertyPath, pathContains, valueAt } from "../../model/paths.ts";
import type { DiffKind } from "../../model/steps.ts";
import { deepEqual, isArray, isObject, own, type Properties, reveal, type Value } from "../../model/values.ts";
import type { DiffRequest, DiffResult } from "../../ports/provider.ts";
import { hasAutomaticName, isAutoNamed } from "./check.ts";
import type { Plan } from "./client.ts";
import { childType, fieldAt, fieldShownAs, shownType, toProperties, toPropertyPath } from "./properties.ts";
import { fieldOf, type ObjectType, type Type } from "./schema.ts";
import { keepingUnset } from "./unset.ts";
import { byField, isBlank } from "./values.ts";

interface Change {
  readonly path: PropertyPath;
  readonly kind: "add" | "delete" | "update";
  /** The provider's own doing, such as an ARN that becomes unknown. */
  readonly incidental: boolean;
}

const lacks = (value: Value | undefined) => value === null || value === undefined;

/** Of two sets of properties, where `inputs` are the program's. A set changes whole. */
function changesBetween(root: ObjectType, olds: Properties, news: Properties, inputs: Properties): Change[] {
  const changes: Change[] = [];
  function visit(
    type: Type | undefined,
    before: Value | undefined,
    after: Value | undefined,
    path: PropertyPath,
    computed = false,
  ) {
    if (deepEqual(before ?? null, after ?? null)) return;
    if (isObject(before) && isObject(after)) {
      for (const key of keysOf(before, after)) {
        const field = fieldShownAs(type, key);
        const inner = field ? shownType(field) : type && childType(type, key);
        visit(inner, own(before, key), own(after, key), [...path, key], computed || field?.computed);
      }
    } else if (isArray(before) && isArray(after) && type?.kind !== "set") {
      for (let i = 0; i < Math.max(before.length, after.length); i++)
        visit(type && childType(type, i), before[i], after[i], [...path, i], computed);
    } else {
      const unset = lacks(valueAt(inputs, path));
      const kind = lacks(before) ? "add" : lacks(after) || (unset && isBlank(after)) ? "delete" : "update";
      changes.push({ path, kind, incidental: unset && (computed || (isBlank(before) && isBlank(after))) });
    }
  }
  visit(root, olds, news, []);
  return changes;
}

/** Those that the program made, if there are any. */
function deliberate(changes: readonly Change[]): readonly Change[] {
  const made = changes.filter(({ incidental }) => !incidental);
  return made.length > 0 ? made : changes;
}

/** Only a new name is sure to let two objects exist at once. */
function getsNewName(type: ObjectType, { oldInputs, news }: DiffRequest, changes: readonly Change[]): boolean {
  if (!isAutoNamed(fieldOf(type, "name"))) return false;
  if (hasAutomaticName(news) || (lacks(news.name) && !lacks(news.namePrefix))) return true;
  const isRenamed = !lacks(news.name) && reveal(news.name ?? null) !== reveal(oldInputs.name ?? null);
  return isRenamed && changes.some(({ path }) => path[0] === "name");
}

/** Terraform reads before it plans, and so has the empty values already. One that the program has just set is a change. */
function plannedState(type: ObjectType, prior: Value, { state }: Plan, { oldInputs, news }: DiffRequest): Value {
  const [olds, inputs] = [reveal(oldInputs), reveal(news)];
  const quiet = keepingUnset(type, prior, state);
  return byField(type, ({ name, property }) => {
    const isEdited = !deepEqual(own(olds, property) ?? null, own(inputs, property) ?? null);
    return valueAt(isEdited ? state : quiet, [name]) ?? null;
  });
}

export function diffOf(type: ObjectType, prior: Value, plan: Plan, request: DiffRequest): DiffResult {
  // Most plans change nothing, and converting both states costs more than the rest of a Diff.
  if (plan.replacing.length === 0 && deepEqual(prior, plan.state))
    return { changes: "none", deleteBeforeReplace: !getsNewName(type, request, []) };
  const [olds, news] = [prior, plannedState(type, prior, plan, request)].map((state) =>
    reveal(toProperties(state, type, (field) => !field.writeOnly)),
  ) as [Properties, Properties];
  // No state has a write-only value to compare, so only the provider can say that one has changed.
  const unseen = plan.replacing
    .filter((path) => fieldAt(type, path)?.writeOnly)
    .map((path): Change => ({ path: toPropertyPath(path, type), kind: "update", incidental: false }));
  const changes = [...changesBetween(type, olds, news, reveal(request.news)), ...unseen];
  // Also for a replacement that the engine decides on.
  const deleteBeforeReplace = !getsNewName(type, request, changes);
  if (changes.length === 0) return { changes: "none", deleteBeforeReplace };

  const causes = plan.replacing
    .map((path) => toPropertyPath(path, type))
    .filter((path) => !deepEqual(valueAt(olds, path) ?? null, valueAt(news, path) ?? null));
  const overlaps = ({ path }: Change) => causes.some((cause) => pathContains(cause, path) || pathContains(path, cause));
  const replacing = new Set([...deliberate(changes.filter(overlaps)), ...unseen]);
  const shown = [...new Set([...deliberate(changes), ...replacing])];
  const topLevel = (some: Iterable<Change>) => [...new Set([...some].map(({ path }) => String(path[0])))].sort();
  const entries = shown.map((change) => {
    const kind: DiffKind = replacing.has(change) ? `${change.kind}-replace` : change.kind;
    return [formatPath(change.path), { kind }];
  });
  return {
    changes: "some",
    diffs: topLevel(shown),
    replaces: topLevel(replacing),
    detailedDiff: Object.fromEntries(entries),
    deleteBeforeReplace,
  };
}
