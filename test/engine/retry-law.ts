// The law that a run which breaks at any point, and is tried again, ends where an unbroken one would.
import fc from "fast-check";
import { systemEnvironment } from "../../src/engine/environment.ts";
import { StackstepError } from "../../src/model/errors.ts";
import { isDefaultProvider, isProviderType, nameOf } from "../../src/model/urn.ts";
import { reveal } from "../../src/model/values.ts";
import { InitFailedError } from "../../src/ports/provider.ts";
import { checkIntegrity } from "../../src/state/integrity.ts";
import { replay } from "../../src/state/reducer.ts";
import { scenarios } from "../conformance/generator.ts";
import { ScriptedStack } from "../conformance/scripted/stack.ts";
import { delayed, hasDetachedDependent } from "./laws.ts";

/** After a crash the host knows what became of each call, or else a person looks at the cloud and decides. */
export const BREAKS = ["error", "unhealthy", "lost-answer", "cancel", "crash-collected", "crash-decided"];

const BREAKS_PER_RUN = 3;

/** A series of runs, with ways and places to break each. */
export const retryTrials = fc.record({
  scenario: scenarios(),
  delays: fc.array(fc.nat(4), { minLength: 1, maxLength: 12 }),
  concurrently: fc.boolean(),
  breaks: fc.array(fc.record({ how: fc.constantFrom(...BREAKS), at: fc.noBias(fc.nat(9999)) }), {
    minLength: 6 * BREAKS_PER_RUN,
    maxLength: 6 * BREAKS_PER_RUN,
  }),
});

/** One verdict for each break of a run that would succeed without it: its `faults`, or the name under which it is `excluded`. */
export async function retryVerdicts({ scenario, delays, concurrently, breaks }) {
  const stack = new ScriptedStack();
  const verdicts = [];
  const play = (on, run, trouble) => playOn(on, run, { delays, concurrently }, trouble);
  for (const [index, run] of scenario.runs.filter(({ op }) => op !== "preview").entries()) {
    stack.cloud.begin(run);
    const start = stack.fork();
    // Failures that the scenario draws are left standing, so later runs start from half-done states too.
    const unbroken = await play(stack, run);
    if (unbroken.status !== "succeeded" || run.op === "refresh") continue;
    const expected = ending(stack, [unbroken]);
    const again = { ...run, cloud: undefined, fail: undefined };
    const rerun = async (on, earlier) => {
      const last = await play(on, withoutDone(again, start, on), { collected: earlier.answers });
      const error = last.diagnostics.find(({ severity }) => severity === "error");
      return { last, error, end: ending(on, [earlier, last]) };
    };

    for (const { how, at } of breaks.slice(index * BREAKS_PER_RUN, (index + 1) * BREAKS_PER_RUN)) {
      const moments = unbroken.moments.filter(({ kind }) => WHERE[how].includes(kind));
      if (moments.length === 0) continue;
      const moment = moments[at % moments.length];
      const retried = start.fork();
      const first = await play(retried, again, { how, ...moment });
      if (how === "crash-decided") await decide(retried, first.answers);
      const { last, error, end } = await rerun(retried, first);

      const faults = last.status === "succeeded" ? differences(expected, end) : [`the retry failed: ${error?.message}`];
      const broken = [first, last].flatMap(({ snapshot }) => checkIntegrity(snapshot.resources));
      const second = faults.length > 0 && broken.length === 0 && (await rerun(stack.fork(), unbroken));
      const facts = { start, run, concurrently, how, unbroken, first, last, error, end, expected, second };
      const excluded = second && Object.keys(EXCLUSIONS).find((name) => EXCLUSIONS[name](facts));
      const label = (fault) => `run ${index + 1} (${run.op}), ${how} at ${moment.kind} ${moment.count}: ${fault}`;
      const all = [...faults, ...broken.map(({ message }) => message)].map(label);
      verdicts.push(excluded ? { how, excluded, faults: [] } : { how, faults: all, facts });
    }
  }
  return verdicts;
}

let clock = 0;
/** No two steps share an instant, however fast the machine is. */
const environment = { ...systemEnvironment, now: () => clock++ };

const CHANGES = ["create", "update", "delete"];
const ANYWHERE = ["entry", "check", "diff", "read", ...CHANGES];
const WHERE = {
  error: ["check", "diff", "read", "checkConfig", ...CHANGES],
  unhealthy: ["create", "update"],
  "lost-answer": CHANGES,
  cancel: ANYWHERE,
  "crash-collected": ANYWHERE,
  "crash-decided": ANYWHERE,
};

/** Plays a run, and breaks it at the `count`th moment of a `kind`: a journal entry, or a call of that method. */
async function playOn(stack, run, { delays, concurrently }, { how, kind, count, collected } = {}) {
  const [moments, entries, counts, answers] = [[], [], {}, new Map()];
  const cancel = new AbortController();
  let crashed = false;
  const reached = (now) => {
    counts[now] = (counts[now] ?? 0) + 1;
    moments.push({ kind: now, count: counts[now] });
    const isDue = now === kind && counts[now] === count;
    if (isDue && how === "cancel") cancel.abort();
    crashed ||= isDue && how.startsWith("crash");
    return isDue;
  };
  const troubled = (name, method) => async (request) => {
    if (crashed) throw new Error("crashed");
    const isDue = reached(name);
    if (isDue && how === "error") throw new Error("broken");
    const { operationId, id } = request;
    // A provider does nothing for an update that has happened already.
    const isRepeated =
      name === "update" && JSON.stringify(stack.cloud.objects.get(id)?.inputs) === JSON.stringify(request.news);
    const result = isRepeated ? { outputs: stack.cloud.outputs(id) } : await method(request);
    if (operationId) answers.set(operationId, { status: "succeeded", id, ...result });
    if (isDue && how === "unhealthy") throw new InitFailedError({ id, ...result }, ["not healthy"]);
    if (isDue && how === "lost-answer") throw new StackstepError("outcome-unknown", "no answer");
    return result;
  };
  const load = async (plugin) => {
    const methods = Object.entries(await stack.cloud.host().load(plugin));
    return Object.fromEntries(methods.map(([name, method]) => [name, troubled(name, method)]));
  };
  const providers = {
    ...delayed({ host: () => ({ load }) }, delays),
    collect: async (id) => collected?.get(id) ?? { status: "failed", message: "never ran" },
  };
  const append = async (entry) => {
    if (!crashed) reached("entry");
    if (crashed) throw new Error("crashed");
    entries.push(entry);
  };
  const overrides = { concurrently, providers, journal: { append }, signal: cancel.signal, environment };
  const outcome = await stack.run({ ...run, options: { ...run.options, parallel: 32 } }, overrides);
  if (crashed) stack.snapshot = replay(outcome.before, entries);
  return { ...outcome, snapshot: stack.snapshot, moments, answers };
}

/** An object that was made is adopted by its ID, and the engine reads those that were being updated or deleted. */
async function decide(stack, answers) {
  const creates = stack.snapshot.pending.filter(({ type }) => type === "creating");
  const decisions = creates.map(({ id: operation }) =>
    answers.has(operation)
      ? { operation, action: "adopt", id: answers.get(operation).id }
      : { operation, action: "drop" },
  );
  await stack.run({ op: "recover", operation: { decisions } }, { environment });
  for (const { id, type } of stack.snapshot.pending) throw new Error(`${type} ${id} is still pending`);
}

/** Each run replaces what its `replace` list names, so the retry lists only what has no new object yet. */
function withoutDone(run, start, { snapshot, cloud }) {
  const isDone = (glob) => {
    const name = glob.slice("**::".length);
    const live = snapshot.resources.find((it) => nameOf(it.urn) === name && !it.delete);
    const isNew = live && !start.snapshot.resources.some(({ key, id }) => (id ? id === live.id : key === live.key));
    return isNew || cloud.created.get(name) !== start.cloud.created.get(name);
  };
  const replace = run.options?.replace?.filter((glob) => !isDone(glob));
  return { ...run, options: { ...run.options, replace } };
}

/** Every object that exists, with its properties and its record, and every record that has no object. */
function ending({ cloud, snapshot }, runs) {
  const plain = (inputs) => JSON.stringify(Object.entries(reveal(inputs)).sort());
  const regions = new Map(snapshot.resources.map(({ urn, id, inputs }) => [`${urn}::${id}`, reveal(inputs).region]));
  // A resource with no version follows the newest provider in the state, so any second run may change default providers.
  const lines = snapshot.resources
    .filter(({ urn }) => !isDefaultProvider(urn))
    .map(({ urn, type, id, provider, ...flags }) => {
      const marks = ["delete", "pendingReplacement", "external", "protect", "retainOnDelete"].filter((it) => flags[it]);
      return `records ${urn} as ${isProviderType(type) ? "" : id} ${marks} in ${regions.get(provider)}`;
    });
  // The scripted cloud does not know that an object goes with its `deletedWith` resource.
  const steps = runs.flatMap(({ events }) => events.flatMap(({ step }) => step ?? []));
  const contained = new Set(steps.flatMap(({ reason, old }) => (reason?.kept === "deletedWith" ? old.id : [])));
  for (const [id, { inputs }] of cloud.objects) if (!contained.has(id)) lines.push(`has ${id} with ${plain(inputs)}`);
  for (const { type, resource } of snapshot.pending) lines.push(`is ${type} ${resource.urn}`);
  return lines;
}

const differences = (unbroken, retried) => [
  ...unbroken.filter((line) => !retried.includes(line)).map((line) => `only the unbroken run ${line}`),
  ...retried.filter((line) => !unbroken.includes(line)).map((line) => `only the retry ${line}`),
];

/** Asked only of a case that ends differently. `second` is the unbroken run made once more. */
const EXCLUSIONS = {
  /** See `hasDetachedDependent`. */
  "cascade race": ({ start, run, concurrently }) => concurrently && hasDetachedDependent(start.snapshot, run),
  /** `replaceOnChanges: ["*"]` asks for an unhealthy object to be replaced. */
  "replaced when unhealthy": ({ how, last }) =>
    how === "unhealthy" && last.before.resources.some((it) => it.initErrors && it.replaceOnChanges?.includes("*")),
  /** As in Pulumi, a run with targets or exclusions can leave a delete to the next run, and a retry is one. */
  "left to the next run": ({ run: { options }, unbroken, last, error, end, expected, second }) => {
    const marked = [unbroken, last].flatMap(({ snapshot }) => snapshot.resources.filter((it) => it.delete));
    const isMarked = (line) => / delete/.test(line) || marked.some(({ id }) => line.startsWith(`has ${id} `));
    return (
      (options?.targets || options?.exclude) &&
      !error &&
      expected.every((line) => end.includes(line) || isMarked(line) || !second.end.includes(line)) &&
      end.every((line) => expected.includes(line) || isMarked(line))
    );
  },
  /** As in Pulumi, a second run refuses to leave a resource out if the first has displaced its provider. */
  "provider displaced": ({ error, second }) =>
    [error, second.error].every((it) => it?.message.includes("no longer has its provider")),
  /** As in Pulumi, a replacement lacks a policy's remediation, which the next run puts in. */
  "remediated later": ({ first, last }) =>
    last.events.some(
      (event) =>
        event.kind === "policy-remediation" &&
        first.changes.some(({ urn, op }) => op === "replace" && urn === event.urn),
    ),
  /** An excluded resource that a cascade has deleted stays deleted, or one that cannot be made could not be excluded. */
  "excluded and gone": ({ run, last }) =>
    run.options?.exclude &&
    last.changes.some(({ urn, reason }) => reason?.kind === "not-targeted" && isGone(last.before, urn)),
  /** A child that moves to a new parent has no alias, but the URN that it wants may be the one that a rename gave it. */
  "found after a rename": ({ unbroken, last }) => {
    const steps = unbroken.events.flatMap(({ step }) => step ?? []);
    const made = new Set(steps.filter(({ op }) => op === "create").map(({ urn }) => urn));
    const deleted = new Set(steps.filter(({ op }) => op === "delete").map(({ old }) => old.key));
    return last.before.resources.some(({ urn, key }) => made.has(urn) && deleted.has(key));
  },
  /** Nothing in the state says that a resource was to follow another, if the broken run itself brought that option. */
  "option added": ({ unbroken, last }) =>
    unbroken.events.some(({ step }) => {
      const other =
        step?.reason?.kind === "replaced-with" && unbroken.changes.find(({ urn }) => urn === step.reason.urn);
      const now = other && last.before.resources.find(({ key }) => key === step.old.key);
      return now && !now.delete && ![now.deletedWith, ...(now.replaceWith ?? [])].includes(other.urn);
    }),
};

const isGone = ({ resources }, urn) => resources.some((it) => it.urn === urn && it.pendingReplacement);
