// The laws that hold for any series of runs on a stack, whatever order its provider calls end in.
import fc from "fast-check";
import { isDefaultProvider } from "../../src/model/urn.ts";
import { reveal } from "../../src/model/values.ts";
import { scenarios } from "../conformance/generator.ts";
import { certaintyFaults, runFaults } from "../conformance/invariants.ts";
import { labelsUsedBy } from "../conformance/scripted/program.ts";
import { ScriptedStack } from "../conformance/scripted/stack.ts";

/** A series of runs, and the order in which their provider calls end. */
export const trials = fc.record({
  scenario: scenarios(),
  delays: fc.array(fc.nat(6), { minLength: 1, maxLength: 30 }),
  concurrently: fc.boolean(),
});

/** Holds each provider call back, before and after it works, for a drawn number of turns. */
export function delayed(cloud, delays) {
  let next = 0;
  const wait = async () => {
    for (let turns = delays[next++ % delays.length] ** 2; turns > 0; turns--) await undefined;
  };
  const slow = (method) => (request) => wait().then(() => method(request).finally(wait));
  return {
    load: async (plugin) =>
      Object.fromEntries(Object.entries(await cloud.host().load(plugin)).map(([name, method]) => [name, slow(method)])),
  };
}

export async function brokenLaws({ scenario, delays, concurrently }) {
  const stack = new ScriptedStack();
  const owed = new Set();
  const play = (on, run, parallel = 32) =>
    on.run({ ...run, options: { ...run.options, parallel } }, { concurrently, providers: delayed(on.cloud, delays) });

  for (const [index, run] of scenario.runs.entries()) {
    const start = stack.fork();
    const outcome = await play(stack, run);
    const faults = [
      ...runFaults(outcome),
      ...crashes(outcome),
      ...lostObjects(owed, stack, outcome),
      ...unasked(run, outcome),
      ...unprotected(run, outcome),
    ];
    if (run.op !== "preview" && outcome.status === "succeeded") {
      const racy = concurrently && hasDetachedDependent(start.snapshot, run);
      if (!racy) faults.push(...disagreement(outcome, await play(start.fork(), run, 1)));
      if (run.op === "up") {
        const preview = await play(start.fork(), { ...run, op: "preview" });
        faults.push(
          ...runFaults(preview),
          ...(racy ? [] : [...certaintyFaults(preview, outcome), ...beyondPreview(preview, outcome)]),
        );
        if (shouldConverge(run))
          faults.push(
            ...secondChanges(await play(stack.fork(), { op: "up", program: run.program, config: run.config })),
          );
      }
    }
    if (faults.length > 0) return faults.map((fault) => `run ${index + 1} (${run.op}): ${fault}`);
  }
  return [];
}

const crashes = ({ diagnostics }) =>
  diagnostics
    .filter(({ code, message }) => code === "internal" || /undefined|is not a function/.test(message))
    .map(({ message }) => message);

/** Whatever its program says, a destroy only reads and deletes, and a refresh only reads. A whole destroy leaves nothing. */
function unasked({ op, options = {} }, { calls, status, snapshot }) {
  const forbidden = { destroy: /^(create|update) /, refresh: /^(create|update|delete) / }[op];
  const isWhole =
    op === "destroy" && status === "succeeded" && !options.targets && !options.exclude && !options.excludeProtected;
  return [
    ...calls.filter((call) => forbidden?.test(call)).map((call) => `it called ${call}`),
    ...(isWhole ? snapshot.resources.map(({ urn }) => `it left ${urn}`) : []),
  ];
}

/** A destroy deletes a protected object only if it is told to ignore that, and is not refused for one that it excludes. */
function unprotected({ op, options = {} }, { before, calls, diagnostics }) {
  if (op !== "destroy" || options.ignoreProtect) return [];
  const deleted = new Set(calls.filter((call) => call.startsWith("delete ")).map((call) => call.split(" ")[1]));
  const refusals = options.excludeProtected ? diagnostics.filter(({ code }) => code === "protected") : [];
  return [
    ...before.resources
      .filter((old) => old.protect && !old.delete && !old.pendingReplacement && deleted.has(old.id))
      .map(({ urn }) => `it deleted ${urn}, which is protected`),
    ...refusals.map(({ message }) => message),
  ];
}

/** Every object that the engine made is in the state, unless it was retained, deleted with another or relinquished. */
function lostObjects(owed, { cloud, snapshot }, { calls, events, preview }) {
  if (preview) return [];
  for (const call of calls) if (/^create .*[^d]$|^create .*(?<! faile)d$/.test(call)) owed.add(call.split(" ")[1]);
  for (const { kind, step } of events) {
    if (
      kind === "resource-outputs" &&
      (step.reason?.kept || step.reason?.kind === "relinquished" || step.op === "discard")
    )
      owed.delete(step.old.id);
  }
  const recorded = new Set(snapshot.resources.filter((resource) => !resource.pendingReplacement).map(({ id }) => id));
  for (const id of owed) if (!cloud.objects.has(id)) owed.delete(id);
  return [...owed].filter((id) => !recorded.has(id)).map((id) => `the object ${id} is lost`);
}

/**
 * Excluded from the laws that compare two runs: a resource that no longer uses a former dependency is swept up by that
 * one's cascade only if it happens to be registered later. Pulumi has the same race.
 */
export function hasDetachedDependent(snapshot, { program = [] }) {
  // A name may begin with its parent's, and ends in a number of its own.
  const numberOf = (name) => /\d+$/.exec(name)?.[0];
  const numbers = ({ name, aliases = [] }) => [name, ...aliases.map((alias) => alias.name ?? alias.urn)].map(numberOf);
  const entryOf = (urn) =>
    program.find((entry) => numbers(entry).includes(/::(?:r[r\d-]*-)?r(\d+)(::|$)/.exec(urn)?.[1] ?? "none"));
  return snapshot.resources.some((old) => {
    const user = entryOf(old.urn);
    const used = [...(old.dependencies ?? []), old.provider, old.deletedWith, ...(old.replaceWith ?? [])]
      .filter(Boolean)
      .map(entryOf);
    return user && used.some((entry) => entry && !labelsUsedBy(user).includes(entry.name));
  });
}

function disagreement(a, b) {
  const describe = ({ status, snapshot }) =>
    JSON.stringify([
      status,
      snapshot.resources
        .map((r) => JSON.stringify([r.urn, r.type.includes(":providers:") || r.id, r.delete, reveal(r.outputs)]))
        .sort(),
    ]);
  return describe(a) === describe(b) ? [] : [`parallelism 32 gave ${describe(a)}, and 1 gave ${describe(b)}`];
}

const WEIGHTS = { same: 0, read: 0, refresh: 0, update: 1 };

function beyondPreview(preview, update) {
  if (preview.status !== "succeeded") return [];
  const planned = new Map(preview.changes.map((change) => [change.urn, change]));
  // Excluded: under a provider whose configuration is unknown there is no diff, and the preview warns of just that.
  const undiffed = new Set(
    preview.diagnostics.filter(({ message }) => message.includes("is not known yet")).map(({ urn }) => urn),
  );
  return update.changes.flatMap(({ urn, op }) => {
    if (undiffed.has(urn) || planned.get(urn)?.steps.includes(op)) return [];
    const said = planned.get(urn);
    const isWithin = op === (said?.op ?? "same") || (WEIGHTS[op] ?? 2) < (WEIGHTS[said?.op ?? "same"] ?? 2);
    return isWithin || isDefaultProvider(urn) ? [] : [`${urn}: the preview said ${said?.op}, and the update did ${op}`];
  });
}

/** Excluded: a remediation changes the inputs, so the same program without the policy changes them back. */
const shouldConverge = ({ options = {}, policies }) => !options.targets && !options.exclude && !policies;

const secondChanges = ({ calls, status, changes }) => [
  ...(status === "succeeded" ? [] : ["a second update failed"]),
  ...calls.filter((call) => /^(create|update|delete) /.test(call)).map((call) => `a second update called ${call}`),
  ...changes
    .filter(({ stateDiff }) => stateDiff)
    .map(({ urn, stateDiff }) => `a second update changed ${JSON.stringify(stateDiff)} of ${urn}`),
];
