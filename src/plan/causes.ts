// Why did a property change: did the program change it, or a resource that it comes from?
import { differences, keysOf, sameValue } from "../model/diff.ts";
import { depthUntil, formatPath, parsePathOrKey, valueAt } from "../model/paths.ts";
import type { Cause, Reason } from "../model/reasons.ts";
import type { ResourceState } from "../model/resource.ts";
import {
  containsUnknown,
  isSecret,
  isUnknown,
  own,
  type Properties,
  reveal,
  UNKNOWN,
  type Value,
} from "../model/values.ts";
import type { DiffResult, SimulatedDiff } from "../ports/provider.ts";
import { INIT_ERROR_KEY, replaces } from "./diff.ts";
import type { Ledger, Visit } from "./ledger.ts";
import type { Goal } from "./steps.ts";

/** `provided` is the provider's diff, and `diff` the same after `replaceOnChanges`. */
export function diffReason(
  ledger: Ledger,
  goal: Goal,
  old: ResourceState,
  news: Properties,
  provided: SimulatedDiff,
  diff: DiffResult,
): Reason {
  const before = reveal(old.inputs);
  const after = reveal(news);
  const replacing = replaces(diff);
  const causesOf = (paths: readonly string[]) =>
    paths.flatMap((path) => causeOf(ledger, goal, old, before, after, path) ?? []);
  const paths = replacing ? replacingPaths(diff) : changedPaths(diff, old.inputs, news);
  const causes = causesOf(paths);
  const guessed = diff.guessed || undefined;

  if (paths.includes(INIT_ERROR_KEY)) return { kind: "init-errors", errors: old.initErrors ?? [] };
  if (causes.length > 0 && replacing) {
    // A path that replaces and has no cause has drifted, which is certain.
    const waits = causes.length === paths.length && causes.every((cause) => cause.unknown);
    const isConditional = provided.uncertain && paths.length === replacingPaths(provided).length;
    const uncertain = waits || isConditional || undefined;
    const by = replaces(provided) ? "provider" : "replaceOnChanges";
    return {
      kind: "replacing-inputs-changed",
      by,
      causes,
      uncertain,
      guessed: by === "provider" ? guessed : undefined,
    };
  }
  if (causes.length > 0) return { kind: "inputs-changed", causes, guessed };
  // What is left of changed inputs is a value that only became, or ceased to be, a secret.
  const remarked = paths.filter(
    (path) => !sameValue(valueAt(old.inputs, parsePathOrKey(path)), valueAt(news, parsePathOrKey(path))),
  );
  if (remarked.length === 0) return { kind: "drifted", paths, guessed };
  const marks = remarked.map((path) => ({ path, from: [] }));
  return replacing
    ? { kind: "replacing-inputs-changed", by: "replaceOnChanges", causes: marks }
    : { kind: "inputs-changed", causes: marks };
}

/** Why a replacement is skipped: it blames what the replacement followed from, or else a dependent that failed. */
export function skipReason({ olds, claims }: Ledger, old: ResourceState, planned: Reason): Reason {
  const urn = "urn" in planned ? planned.urn : olds.users(old.urn).find(({ key }) => claims.get(key)?.failed)?.urn;
  return { kind: "dependency-failed", urn: urn ?? old.urn };
}

function replacingPaths(diff: DiffResult): string[] {
  const detailed = Object.entries(diff.detailedDiff ?? {}).flatMap(([path, { kind }]) =>
    kind.endsWith("-replace") ? path : [],
  );
  const roots = new Set(detailed.map((path) => parsePathOrKey(path)[0]));
  return [...detailed, ...(diff.replaces ?? []).filter((key) => !roots.has(key))];
}

function changedPaths(diff: DiffResult, olds: Properties, news: Properties): readonly string[] {
  const detailed = Object.keys(diff.detailedDiff ?? {});
  if (detailed.length > 0) return detailed;
  return diff.diffs?.length ? diff.diffs : differences(olds, news).map(({ path }) => formatPath(path));
}

function causeOf(
  ledger: Ledger,
  goal: Goal,
  old: ResourceState,
  olds: Properties,
  news: Properties,
  text: string,
): Cause | undefined {
  const path = Object.hasOwn(news, text) || Object.hasOwn(olds, text) ? [text] : parsePathOrKey(text);
  const before = valueAt(olds, path);
  const after = valueAt(news, path) ?? (depthUntil(news, path, isUnknown) < path.length ? UNKNOWN : undefined);
  if (sameValue(before, after)) return undefined;
  const unknown = differences(before, after).every((change) => containsUnknown(change.after)) || undefined;

  const property = String(path[0]);
  const formerSources = new Set(own(old.propertyDependencies, property));
  const from = (own(goal.state.propertyDependencies, property) ?? []).flatMap((urn) => {
    const source = ledger.visits.get(urn);
    // A known value from a resource that the property did not use before is the program's own change.
    if (!source || !(unknown || formerSources.has(source.old?.urn ?? urn))) return [];
    const hints = own(goal.reads, property)?.flatMap((read) => (read.urn === urn ? read.output : []));
    const output = changedOutput(source, hints, before, after);
    return output === undefined ? [] : { urn, output: output || undefined };
  });
  // A secret's keys are part of the secret, so the path ends where one begins.
  const depth = Math.min(depthUntil(old.inputs, path, isSecret), depthUntil(goal.state.inputs, path, isSecret));
  return { path: depth < path.length ? formatPath(path.slice(0, depth)) : text, unknown, from };
}

/** The source's output behind the change, "" if it is not clear which, or `undefined` if the source is not behind it. */
function changedOutput(
  source: Visit,
  hints: readonly string[] | undefined,
  before: Value | undefined,
  after: Value | undefined,
) {
  if (!source.result || source.fate === "same" || source.fate === "untargeted") return undefined;
  const olds = outputsOf(source.old);
  const news = outputsOf(source.result);
  const changed = (key: string) =>
    !sameValue(own(olds, key), own(news, key)) || (containsUnknown(after) && own(news, key) === undefined);
  if (hints?.length) return hints.find((hint) => changed(String(parsePathOrKey(hint)[0] ?? "id")));

  const keys = keysOf(olds, news);
  const candidates = keys.filter(changed);
  const match = candidates.find((key) => before !== undefined && sameValue(own(olds, key), before));
  if (match !== undefined) return match;
  const explained = !containsUnknown(after) && keys.some((key) => !changed(key) && sameValue(own(news, key), after));
  return candidates.length > 0 && !explained ? "" : undefined;
}

const outputsOf = (resource: ResourceState | undefined): Properties =>
  resource ? { ...reveal(resource.outputs), id: resource.id || UNKNOWN } : {};
