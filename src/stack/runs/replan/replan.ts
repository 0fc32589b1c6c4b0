// A preview of a YAML program on a simulated stack. After an edit of plain values it plans only what that can touch:
// the same engine runs the program and the state without their settled resources, whose changes are then put back.
import type { YamlProgram } from "../../../api/operations.ts";
import type { ResourceChange } from "../../../model/changes.ts";
import type { RunResult } from "../../../model/run.ts";
import { deepEqual, type Value } from "../../../model/values.ts";
import { MAX_PROBLEMS } from "../../../program/yaml/limits.ts";
import { forgetParsed } from "../../../program/yaml/reparse.ts";
import { readableText } from "../../../program/yaml/template.ts";
import type { Omitted, Surroundings, Trace, Tracing } from "../../../program/yaml/trace.ts";
import { type Listing, listingOf, moved, type ValueEdit, valueEdit } from "../../../program/yaml/value-edits.ts";
import { type Finder, Redactor, sweep } from "../../../secrets/redactor.ts";
import type { Selection } from "../../workspace.ts";
import { deploy, type Pass } from "../deploy.ts";
import { byUrn, graphOf, isPlain, type KnownPlan, leftOut, nodeOf, settledIn, withDependents } from "./known-plan.ts";

/** Any other option needs the whole run, as a listener does, or changes what "settled" means, as a target does. */
const HARMLESS = new Set(["program", "previewOnly", "signal", "placeholders", "config", "parallel", "message", "wait"]);

interface Planned {
  readonly result: RunResult;
  readonly plan?: KnownPlan | undefined;
}

interface Last {
  readonly listing: Listing;
  readonly snapshot: Pass["snapshot"];
  readonly cloud: object | undefined;
  readonly settings: unknown;
  readonly plan: KnownPlan;
}

/** One for each engine. A program's text may hold secrets, so it goes when the engine ends. */
const lasts = new WeakMap<Selection["workspace"], Last>();

const forgetting = (workspace: Selection["workspace"]) => () => lasts.delete(workspace);

const cloudStamp = async ({ open }: Selection) => (await open.cloud?.catch(() => undefined))?.simulation.stamp();

/** There is a trace only if all went well, and every problem was shown. */
async function traced(selection: Selection, pass: Pass, omitted?: Omitted) {
  const found: { trace?: Trace; surroundings?: Surroundings } = {};
  const tracing: Tracing = {
    omitted,
    onSurroundings: (surroundings) => (found.surroundings = surroundings),
    onTrace: (trace) => (found.trace = trace),
  };
  const redactor = new Redactor();
  const result = await deploy(selection, { ...pass, tracing, redactor });
  const isWhole = result.status === "succeeded" && result.diagnostics.length < MAX_PROBLEMS;
  return {
    result,
    finds: redactor.finder([], undefined, true),
    surroundings: found.surroundings,
    trace: isWhole ? found.trace : undefined,
  };
}

async function planWhole(selection: Selection, pass: Pass): Promise<Planned> {
  const { result, trace, surroundings, finds } = await traced(selection, pass);
  if (!trace || !surroundings) return { result };
  const graph = graphOf(trace, result, pass.snapshot);
  const settled = new Map(settledIn(trace, result, graph));
  return { result, plan: { graph, trace, surroundings, finds, changes: byUrn(result.changes), settled } };
}

const sameSurroundings = (a: Surroundings, b: Surroundings) =>
  deepEqual(a.declared, b.declared) &&
  a.schemas.length === b.schemas.length &&
  a.schemas.every((schema, i) => schema === b.schemas[i]);

/** The nodes that now show their users something else. `undefined` if that may bear on more than their users. */
function differing(known: KnownPlan, trace: Trace, { changes }: RunResult): string[] | undefined {
  const nodes: string[] = [];
  for (const [name, now] of trace.declarations) {
    const before = known.trace.declarations.get(name);
    if (deepEqual(before?.value, now.value)) continue;
    if (before?.urn !== now.urn || !isPlain(before?.value, now.value)) return undefined;
    nodes.push(nodeOf(name, now));
  }
  for (const now of changes) {
    const before = known.changes.get(now.urn);
    // A replacement that deletes first also changes the order of the plan.
    if (!before || Boolean(before.deleteFirst) !== Boolean(now.deleteFirst)) return undefined;
    if (!isPlain(before.diff, now.diff) && !deepEqual(before.diff, now.diff)) return undefined;
    if (!deepEqual([before.steps, before.stateDiff], [now.steps, now.stateDiff])) nodes.push(now.urn);
  }
  return nodes;
}

/** A run hides a secret from the time it meets it, and a part of a program may meet it later than the whole does. */
function showsSecret({ changes, diagnostics }: RunResult, finds: Finder | undefined): boolean {
  if (!finds) return false;
  const shown: unknown = [changes.map(({ diff, stateDiff, reason }) => [diff, stateDiff, reason]), diagnostics];
  return sweep(shown as Value, finds, () => null) !== shown;
}

/** A caller may sort or label what it gets. Deeper parts are shared, as they are with the state. */
const copyOf = (change: ResourceChange): ResourceChange => ({
  ...change,
  steps: [...change.steps],
  diff: [...change.diff],
  dependencies: [...change.dependencies],
});

function joined(
  known: KnownPlan,
  omitted: Map<string, string>,
  edit: ValueEdit,
  part: RunResult,
  trace: Trace,
): Planned {
  const changes = new Map([...known.changes, ...byUrn(part.changes)]);
  const counts = { ...part.counts };
  for (const [urn, name] of omitted) {
    const change = changes.get(urn) as ResourceChange;
    const move = edit.moves.get(name);
    if (move && change.source) changes.set(urn, { ...change, source: moved(change.source, move) });
    counts[change.op] = (counts[change.op] ?? 0) + 1;
  }
  const declarations = new Map([...known.trace.declarations, ...trace.declarations]);
  const settled = new Map([...omitted, ...settledIn(trace, part, known.graph)]);
  return {
    result: { ...part, changes: [...changes.values()], counts },
    plan: { ...known, trace: { ...known.trace, declarations }, changes, settled },
  };
}

/** `undefined` if only the whole program will do. */
async function planPart(selection: Selection, pass: Pass, known: KnownPlan, edit: ValueEdit) {
  const { graph, trace: whole } = known;
  const edited = [...edit.edited].map((name) => nodeOf(name, whole.declarations.get(name)));
  let wanted = edited.flatMap((node) => [node, ...(graph.users.get(node) ?? [])]);
  for (;;) {
    const omitted = leftOut(known, wanted);
    if (omitted.size === 0) return undefined;
    const snapshot = { ...pass.snapshot, resources: pass.snapshot.resources.filter(({ urn }) => !omitted.has(urn)) };
    const resources = new Set(omitted.values());
    const { result, trace, surroundings, finds } = await traced(selection, { ...pass, snapshot }, { resources, whole });
    if (result.status === "cancelled") return { result: { ...result, changes: [], counts: {}, diagnostics: [] } };
    if (!surroundings || !sameSurroundings(surroundings, known.surroundings)) return undefined;
    if (showsSecret(result, known.finds) || showsSecret(result, finds)) return undefined;
    // What stops a program before its first resource is the same with or without the settled ones.
    if (result.changes.length === 0) return { result };
    const changed =
      trace && result.changes.length + omitted.size === known.changes.size && differing(known, trace, result);
    if (!changed) return undefined;
    const spreading = changed.filter((node) => graph.users.get(node)?.some((user) => omitted.has(user)));
    if (spreading.length === 0) return joined(known, omitted, edit, result, trace);
    wanted = [...wanted, ...withDependents(graph, spreading)];
  }
}

export async function replan(selection: Selection, pass: Pass, program: YamlProgram): Promise<RunResult> {
  const { options, snapshot } = pass;
  const { workspace } = selection;
  const { ended } = workspace.lifetime;
  const isHarmless = Object.entries(options).every(([name, value]) => !value || HARMLESS.has(name));
  const listing = isHarmless && snapshot.pending.length === 0 && listingOf(readableText(program.yaml));
  ended.onStop(forgetParsed);
  if (!listing) return deploy(selection, pass);

  const cloud = await cloudStamp(selection);
  const { project, stack } = selection.options;
  const settings = [
    project,
    stack,
    pass.settings.config,
    Boolean(options.placeholders || program.placeholders),
    program.fileName,
  ];
  const last = lasts.get(workspace);
  const isAsBefore = last?.snapshot === snapshot && last.cloud === cloud && deepEqual(last.settings, settings);
  const edit = isAsBefore && valueEdit(last.listing, listing);
  const part = edit && (await planPart(selection, pass, last.plan, edit));
  // It is in a run that another tab's change to the cloud comes to light.
  const isSteady = async () => cloud !== undefined && cloud === (await cloudStamp(selection));
  const { result, plan }: Planned = part && (await isSteady()) ? part : await planWhole(selection, pass);
  if (!plan || !(await isSteady())) return result;
  const isFirst = !lasts.has(workspace);
  lasts.set(workspace, { listing, snapshot, cloud, settings, plan });
  if (isFirst) ended.onStop(forgetting(workspace));
  return { ...result, changes: result.changes.map(copyOf) };
}
