// How does a resource differ from its old state, and does that replace it?
import { differences, sameValue } from "../model/diff.ts";
import { coveredAt, pathTree } from "../model/path-tree.ts";
import { formatPath, parsePath, parsePathOrKey } from "../model/paths.ts";
import type { ResourceState } from "../model/resource.ts";
import type { DiffKind, PropertyDiff } from "../model/steps.ts";
import { isProviderType } from "../model/urn.ts";
import { mapValues, type Properties, reveal } from "../model/values.ts";
import type { DiffResult } from "../ports/provider.ts";
import { ignoreChanges } from "./ignore-changes.ts";
import { ask, type Planning } from "./questions.ts";

/** Stands for a resource's init errors in `replaceOnChanges`. */
export const INIT_ERROR_KEY = "#initerror";

export const replaces = (diff: DiffResult): boolean =>
  Boolean(diff.replaces?.length) ||
  Object.values(diff.detailedDiff ?? {}).some(({ kind }) => kind.endsWith("-replace"));

/** The provider's diff, made definite: "unknown" and "unavailable" are settled here. */
export function* diffResource(resource: ResourceState, old: ResourceState, news: Properties): Planning<DiffResult> {
  if (!resource.custom) return { changes: sameValue(old.inputs, news) ? "none" : "some" };
  const answer = yield* ask("diff", { resource, old, news });
  if (typeof answer === "string") {
    yield* ask("report", { severity: "warning", urn: resource.urn, message: answer });
    return { changes: "some" };
  }
  if (answer.changes !== "unknown") return answer;
  // `__internal` says which plugin serves a provider, and is no part of its configuration.
  const isSame = () => sameValue({ ...old.inputs, __internal: null }, { ...news, __internal: null });
  if (isProviderType(resource.type)) return { ...answer, changes: isSame() ? "none" : "some" };
  // A value that only becomes a secret, or stops being one, is the same to the object.
  const { inputs } = ignoreChanges(news, old.inputs, resource.ignoreChanges);
  return { ...answer, ...diffInputs(reveal(old.inputs), reveal(inputs)) };
}

function diffInputs(olds: Properties, news: Properties): DiffResult {
  const found = differences(olds, news);
  if (found.length === 0) return { changes: "none" };
  const entries = found.map(({ path, before, after }): [string, PropertyDiff] => {
    const kind = before === undefined ? "add" : after === undefined ? "delete" : "update";
    return [formatPath(path), { kind, inputDiff: true }];
  });
  const diffs = [...new Set(found.map(({ path }) => String(path[0])))].sort();
  return { changes: "some", diffs, detailedDiff: Object.fromEntries(entries) };
}

/** Turns the changes under the given paths into replacing ones. */
export function withReplaceOnChanges(
  diff: DiffResult,
  patterns: readonly string[] = [],
  unhealthy = false,
): DiffResult {
  if (patterns.length === 0 || (diff.changes !== "some" && !unhealthy)) return diff;
  const tree = pathTree(patterns.map(parsePath));
  const covered = (text: string) => coveredAt(tree, parsePathOrKey(text)) !== undefined;
  const keys = new Set([...(diff.replaces ?? []), ...(diff.diffs ?? []).filter(covered)]);
  const detailedDiff =
    diff.detailedDiff &&
    mapValues(diff.detailedDiff, (change, path) =>
      covered(path) && !change.kind.endsWith("-replace")
        ? { ...change, kind: `${change.kind}-replace` as DiffKind }
        : change,
    );
  if (!unhealthy || !covered(INIT_ERROR_KEY)) return { ...diff, replaces: [...keys], detailedDiff };
  return {
    ...diff,
    changes: "some",
    replaces: [...keys, INIT_ERROR_KEY],
    detailedDiff: detailedDiff && { ...detailedDiff, [INIT_ERROR_KEY]: { kind: "update-replace" } },
  };
}
