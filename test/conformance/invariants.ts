// What must hold of every run, beyond what a recording shows. Each check returns its faults.
import { groupOf } from "../../src/elements/wording.ts";
import { isDefaultProvider, isProviderType } from "../../src/model/urn.ts";
import { explainer, upstreamOf } from "../../src/plan/explain.ts";
import { checkIntegrity } from "../../src/state/integrity.ts";
import { forEachLink } from "../../src/state/links.ts";
import { Reducer } from "../../src/state/reducer.ts";
import { URN_PREFIX } from "./scripted/program.ts";

/**
 * The only faults that the raw state may have, by the names that `src/state/tidy.ts` gives them. `covers` is asked of
 * the resource at fault, with the run, the outcomes since the last rebase, and the raw resources.
 */
export const UNTIDY_CASES = {
  "left out": {
    fault: "out-of-order",
    covers: ({ key }, { events }) =>
      events.some(({ step }) => step?.old?.key === key && step.reason?.kind === "not-targeted"),
  },
  recovered: {
    fault: "out-of-order",
    covers: ({ key }, { before }, outcomes) =>
      outcomes.some(({ settles, edits }) => before.pending.some(({ id }) => id === settles) && has(edits, "put", key)),
  },
  "given a provider": {
    fault: "out-of-order",
    covers: ({ key, custom, type }, { before }, outcomes) =>
      custom &&
      !isProviderType(type) &&
      before.resources.some((old) => old.key === key && !old.provider) &&
      outcomes.some(({ edits }) => has(edits, "amend", key)),
  },
  "provider kept on": {
    fault: "missing",
    covers: (provider, _run, _outcomes, resources) =>
      provider.delete && resources.some((user) => user.provider === `${provider.urn}::${provider.id}`),
  },
};

const has = (edits, kind, key) => edits.some((edit) => edit.kind === kind && edit.resource.key === key);

/** After every entry, the raw state has no fault outside `cases`, and the tidied state has none at all. */
export function journalFaults(run, cases = UNTIDY_CASES) {
  const { before, entries, snapshot, preview } = run;
  const reducer = new Reducer(before);
  let outcomes = [];
  for (const [index, entry] of entries.entries()) {
    reducer.apply(entry);
    if (entry.kind === "rebase") outcomes = [];
    if (entry.kind === "outcome") outcomes.push(entry);
    const { resources } = reducer.raw();
    const isNamed = ({ urn, kind }) =>
      Object.values(cases).some(
        ({ fault, covers }) =>
          fault === kind && resources.some((it) => it.urn === urn && covers(it, run, outcomes, resources)),
      );
    const fault =
      checkIntegrity(resources).find((found) => !isNamed(found)) ?? checkIntegrity(reducer.snapshot().resources)[0];
    if (fault) return [`after journal entry ${index}: ${fault.message}`];
  }
  return preview || JSON.stringify(reducer.snapshot()) === JSON.stringify(snapshot)
    ? []
    : ["the journal does not replay to the run's snapshot"];
}

/** Of two resources deleted in one phase, the dependent or child has ended before the other begins. */
function deleteOrderFaults({ before, events }) {
  const position = new Map(before.resources.map(({ key }, index) => [key, index]));
  const faults = [];
  let begun = [];
  for (const { kind, step } of events.filter((event) => event.step)) {
    if (kind === "resource-pre" && step.op === "replace") begun = [];
    if (!/^(delete|discard)/.test(step.op) || !step.old || step.reason?.kind === "refresh") continue;
    if (kind === "resource-pre") begun.push(step);
    if (kind !== "resource-outputs") continue;
    forEachLink(step.old, (urn, link) => {
      const isNeeded = ({ old, awaitsReplacement }) =>
        awaitsReplacement === step.awaitsReplacement &&
        position.get(old.key) < position.get(step.old.key) &&
        (link === "provider" ? `${old.urn}::${old.id}` === step.old.provider : old.urn === urn);
      if (begun.some(isNeeded)) faults.push(`${urn} was deleted before its user ${step.urn}`);
    });
  }
  return faults;
}

function reasonFaults({ changes, status }) {
  const explain = explainer(changes);
  const reasons = new Map(changes.map(({ urn, reason }) => [urn, reason]));
  return changes.flatMap(({ urn, op }) => {
    if (op === "same") return [];
    const last = explain(urn).at(-1);
    const root = reasons.get(last?.urn);
    // Moving to another provider is the program's own doing, where that provider did not change.
    const isRoot =
      root && root.kind !== "unchanged" && (upstreamOf(root).length === 0 || root.kind === "provider-changed");
    // A run that failed may have stopped before the step of the cause.
    const cutShort = root && status !== "succeeded" && upstreamOf(root).some((cause) => !reasons.has(cause));
    return isRoot || cutShort ? [] : [`the reasons of ${urn} end in no root cause: ${last?.text}`];
  });
}

/** For each kind of row: what its first sentence must say, and the reasons that can lead to it. */
const AGREEING = {
  same: [/ is (left as it is|as the state records it)/, "unchanged refresh"],
  state: [/ changes only in the state/, "unchanged"],
  skipped: [/ is skipped /, "not-targeted not-deployed dependency-failed"],
  create: [/ is created /, "new"],
  update: [/ (is updated|changes in the state) /, "inputs-changed drifted init-errors refresh"],
  import: [/ is imported /, "import"],
  read: [/ is read /, "read relinquished"],
  discard: [/ is forgotten /, "removed destroy dependent-of-target pending-delete"],
  delete: [
    / is deleted |old object of .* is forgotten | leaves the state /,
    "removed destroy dependent-of-target pending-delete refresh",
  ],
  replace: [
    / (is|may be) replaced /,
    `replacing-inputs-changed drifted provider-changed replace-requested tainted trigger-changed replaced-with cascade
     pending-replacement init-errors import read taken-over relinquished`,
  ],
};

function wordFaults({ changes }) {
  const explain = explainer(changes);
  return changes.flatMap((change) => {
    const group = groupOf(change);
    if (!change.reason || !AGREEING[group]) return [];
    const [words, kinds] = AGREEING[group];
    const { text } = explain(change.urn)[0];
    const agrees = words.test(text) && kinds.split(/\s+/).includes(change.reason.kind);
    return agrees ? [] : [`the steps ${change.steps} (${group}, ${change.reason.kind}) are explained as: ${text}`];
  });
}

/** `update` is the same run as `preview`, made for real. */
export function certaintyFaults(preview, update) {
  if (preview.status !== "succeeded" || update.status !== "succeeded") return [];
  const replaced = new Set(update.changes.filter(({ op }) => op === "replace").map(({ urn }) => urn));
  return preview.changes
    .filter(({ urn, certainty }) => certainty === "will" && !replaced.has(urn))
    .map(({ urn }) => `${urn} was to be replaced, and was not`);
}

/** Previews the run again with each suggested alias in the program. */
export async function renameFaults(stack, run, preview) {
  const suggested =
    preview.status === "succeeded" && !run.options?.usePlan ? preview.changes.filter(({ rename }) => rename) : [];
  const faults = [];
  for (const { urn, name, type, rename } of suggested.filter((change) => !isDefaultProvider(change.urn))) {
    const matches = run.program.filter((entry) => entry.name === name && (entry.type ?? "test:index:Thing") === type);
    if (matches.length !== 1) continue;
    const program = run.program.map((entry) =>
      entry === matches[0] ? { ...entry, aliases: [...(entry.aliases ?? []), rename.alias] } : entry,
    );
    const { changes } = await stack.fork().run({ ...run, program });
    const left = changes.filter(
      (change) =>
        (change.urn === urn && change.op === "create") || (change.urn === rename.from && change.op === "delete"),
    );
    faults.push(
      ...left.map(
        (change) => `with the suggested alias, ${change.urn.replace(URN_PREFIX, "")} is still a ${change.op}`,
      ),
    );
  }
  return faults;
}

export const runFaults = (outcome) => [
  ...journalFaults(outcome),
  ...deleteOrderFaults(outcome),
  ...reasonFaults(outcome),
  ...wordFaults(outcome),
];
