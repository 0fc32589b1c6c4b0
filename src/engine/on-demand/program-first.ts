// Runs the program ahead of a refresh or a destroy, for its providers' configuration, its options and its hooks.
// It makes and changes no object: the program is answered from the state.
import type { Edit } from "../../model/journal.ts";
import type { Instance, ResourceState } from "../../model/resource.ts";
import { isProviderType, providerUrnOf } from "../../model/urn.ts";
import { containsUnknown, deepEqual, isUnknown, type Properties, UNKNOWN } from "../../model/values.ts";
import { planInputs } from "../../plan/check.ts";
import { diffResource, replaces, withReplaceOnChanges } from "../../plan/diff.ts";
import { identify } from "../../plan/identity.ts";
import type { Visit } from "../../plan/ledger.ts";
import { type Goal, step } from "../../plan/steps.ts";
import type { Program } from "../../ports/program.ts";
import { linkedUrns } from "../../state/links.ts";
import { compact, sameRecord, withExtra } from "../../state/records.ts";
import type { Registrar } from "../deployer.ts";
import { randomUuid } from "../environment.ts";
import { madeInstance, succession } from "../instances.ts";
import { drive } from "../oracle.ts";
import { runProgram } from "../program-runner.ts";
import { withoutUnknowns, withSecretOutputs } from "../providers/conversions.ts";
import { configOf } from "../providers/plugin-inputs.ts";
import { referenceTo } from "../providers/registry.ts";
import type { Run } from "../run.ts";
import { type Refresher, refresher } from "./refresh.ts";

/** With `refreshing`, each object is read before the program hears of it, and those that it leaves out afterwards. */
export async function runProgramFirst(given: Run, program: Program, refreshing: boolean, cancel?: AbortSignal) {
  const run = { ...given, policies: [] };
  const refresh = refresher(run);
  if (run.outcome.failed) return;
  const registrar = new StateRegistrar(run, refresh, refreshing);
  // An update runs the program again, and it must act only once on being in no preview.
  const info = { ...run.info, preview: run.info.preview || run.operation.kind === "update" };
  const root = await runProgram({ ...run, info }, program, registrar, cancel);
  if (root && !run.outcome.stopped) registrar.setOutputs(root.urn, root.outputs, run.outcome.failed);
  await refresh.finish(refreshing ? refresh.chosen.filter(({ key }) => !registrar.refreshed.has(key)) : []);
}

class StateRegistrar implements Registrar {
  /** Keys. */
  readonly refreshed = new Set<number>();
  readonly #run: Run;
  readonly #refresh: Refresher | undefined;
  readonly #chosen: ReadonlySet<number>;
  /** The URNs, old and new, of what has been recorded again. What links only to these can follow them. */
  readonly #placed = new Set<string>();
  #missedAny = false;

  constructor(run: Run, refresh: Refresher, refreshing: boolean) {
    this.#run = run;
    this.#refresh = refreshing ? refresh : undefined;
    this.#chosen = new Set(refresh.chosen.map(({ key }) => key));
  }

  async deploy(goal: Goal): Promise<Visit> {
    const { ledger, outcome, reporter, slots, pacer } = this.#run;
    const visit = identify(ledger, goal);
    reporter.redactor.learnGoal(goal.state, visit.old);
    visit.result = await slots.run(() => this.#answer(visit), pacer);
    outcome.throwIfStopped();
    visit.fate = visit.result ? "same" : "skipped-create";
    if (visit.result) ledger.visits.set(visit.result.urn, visit);
    this.#missedAny ||= !visit.result;
    return visit;
  }

  /** Only a refresh records outputs. One that is missing may only have lacked a resource, and then keeps its value. */
  setOutputs(urn: string, given: Properties, partial: boolean): undefined {
    const { ledger, operation, recorder, reporter } = this.#run;
    const current = recorder.state.get(ledger.visits.get(urn)?.result?.key ?? -1);
    reporter.redactor.learn(given);
    if (operation.kind !== "refresh" || !current || current.custom || !this.#chosen.has(current.key)) return;
    const known = withoutUnknowns(given);
    const outputs = partial || this.#missedAny || containsUnknown(given) ? { ...current.outputs, ...known } : known;
    if (!deepEqual(outputs, current.outputs)) recorder.outcome([{ kind: "amend", resource: { ...current, outputs } }]);
  }

  async #answer(visit: Visit): Promise<Instance | undefined> {
    const { state } = visit.goal;
    const { old } = visit;
    this.#run.outcome.throwIfStopped();
    if (state.external) return this.#read(visit);
    const isAlike = old?.custom === state.custom && isProviderType(old.type) === isProviderType(state.type);
    const recorded = isAlike && !old.external ? old : undefined;
    const current = isProviderType(state.type) ? await this.#configured(visit, recorded) : recorded;
    if (!recorded || !current) return current ?? this.#skip(visit);

    const result = await this.#record(visit, recorded, current);
    if (isProviderType(state.type)) this.#run.providers.register(result, recorded);
    else if (result.pendingReplacement) return undefined;
    if (!this.#refresh || !this.#chosen.has(result.key)) return result;
    this.refreshed.add(result.key);
    const read = await this.#refresh.one(result);
    return read.ok ? read.result : result;
  }

  #skip({ goal, old }: Visit): undefined {
    const { ledger, operation, reporter } = this.#run;
    if (old || operation.kind === "update") return;
    const reason = { kind: "not-deployed" } as const;
    const skipped = step({ op: "same", new: ledger.newInstance(goal), reason, source: goal.source });
    reporter.begin(skipped);
    reporter.end(skipped);
  }

  #lacksAny(state: ResourceState): boolean {
    const isMissing = (urn: string) => this.#run.ledger.visits.get(urn)?.fate === "skipped-create";
    return containsUnknown(state.inputs) || [...linkedUrns(state)].some(isMissing);
  }

  /** The program may need what it reads to configure a provider. */
  async #read({ goal, old }: Visit): Promise<Instance | undefined> {
    const { ledger, operation, providers, recorder } = this.#run;
    const { urn, id = "", inputs } = goal.state;
    const isSameObject = old?.id === id && !old.pendingReplacement;
    // What the program has given up to a read is not the stack's to delete.
    if (isSameObject && !old.external && operation.kind === "destroy" && this.#chosen.has(old.key))
      recorder.outcome([{ kind: "amend", resource: { ...old, external: true, protect: undefined } }]);
    if (isUnknown(id) || this.#lacksAny(goal.state)) return isSameObject ? old : undefined;
    const found = await providers.find(goal.state, { urn, id, inputs, outputs: inputs });
    return madeInstance(this.#run, ledger.newInstance(goal), found);
  }

  /** The provider with the program's configuration, if that is known and still reaches the same objects. */
  async #configured(visit: Visit, old: Instance | undefined): Promise<Instance | undefined> {
    const run = this.#run;
    const { state } = visit.goal;
    const keeps = (why: string) => {
      const message = `${state.urn} keeps the configuration that the state has, because the program's ${why}`;
      run.outcome.report({ severity: "warning", urn: state.urn, message });
      return old;
    };
    if (this.#lacksAny(state)) {
      if (old) return keeps("needs a resource that is not deployed");
      // A provider with an unknown setting is asked nothing.
      run.providers.register({ ...state, inputs: { ...state.inputs, __unknown: UNKNOWN } });
      return undefined;
    }
    const { inputs } = await drive(run, planInputs(run.ledger, visit, old, old ? "go-on" : "make-anew"));
    const settings = { inputs, outputs: configOf(inputs) };
    if (!old) {
      const fresh = compact({ ...run.ledger.newInstance(visit.goal), id: randomUuid(run.environment), ...settings });
      run.providers.register(fresh);
      return fresh;
    }
    const diff = withReplaceOnChanges(await drive(run, diffResource(state, old, inputs)), state.replaceOnChanges);
    if (diff.changes === "some" && replaces(diff)) return keeps("would replace it, and so may not reach its objects");
    return deepEqual(inputs, old.inputs) ? old : { ...old, ...settings };
  }

  /** The provider that the program has moved the resource to, if that one can take the object over. */
  async #newProvider({ provider: to }: ResourceState, old: Instance): Promise<Instance | undefined> {
    const { ledger, providers } = this.#run;
    const from = ledger.olds.provider(old.provider ?? "");
    const next = ledger.visits.get(providerUrnOf(to ?? ""))?.result;
    if (!from || !to || !next || next.key === from.key) return undefined;
    return replaces(await providers.diffProviders(from, to)) ? undefined : next;
  }

  /**
   * Records the program's options. The resource also takes its new provider and its new name, if all that it would then
   * link to stands before it. Its inputs and dependencies stay, since they describe the object.
   */
  async #record({ goal: { state } }: Visit, old: Instance, current: Instance): Promise<Instance> {
    const { ledger, operation, recorder } = this.#run;
    const isChosen = this.#chosen.has(old.key);
    // An update compares the program with the state itself, and targets name resources by their old URNs.
    const takesOptions = isChosen && operation.kind !== "update";
    const takesName = takesOptions && !ledger.targets.given && !ledger.exclude.given;
    const inPlace = withSecretOutputs(compact(takesOptions ? withOptions(current, state) : current));
    const provider = isChosen ? await this.#newProvider(state, old) : undefined;

    const renamed = state.urn !== old.urn;
    const keepsProvider =
      ledger.visits.get(providerUrnOf(state.provider ?? ""))?.old?.key ===
      ledger.olds.provider(old.provider ?? "")?.key;
    const moved = compact({
      ...inPlace,
      ...(renamed && { urn: state.urn, type: state.type, parent: state.parent }),
      ...(takesOptions && { deletedWith: state.deletedWith }),
      ...(provider && { provider: referenceTo(provider) }),
    });
    const added = provider && !recorder.state.get(provider.key) ? provider : undefined;
    const follows = (resource: Instance) =>
      [...linkedUrns(resource)].every((urn) => this.#placed.has(urn) || urn === added?.urn);
    // Which instance of a URN a link means depends on their order.
    const isAlone = ledger.olds.instances(old.urn).length === 1 && !old.pendingReplacement;
    const mayRename = takesName && ledger.olds.instances(state.urn).length === 0 && Boolean(provider || keepsProvider);
    const mayAdd = !added || (ledger.olds.instances(added.urn).length === 0 && follows(added));
    if (!isAlone || (renamed && !mayRename) || !mayAdd || !follows(moved)) {
      if (!sameRecord(old, inPlace)) recorder.outcome([{ kind: "amend", resource: inPlace }]);
      return inPlace;
    }
    const first: Edit[] = added ? [{ kind: "put", resource: added }] : [];
    recorder.outcome([
      ...first,
      ...(sameRecord(old, moved) ? [{ kind: "keep", key: old.key } as const] : succession(this.#run, old, moved)),
    ]);
    for (const { urn } of [old, moved, added ?? old]) this.#placed.add(urn);
    return moved;
  }
}

/** Those that bear on a read or a delete, and link to nothing. */
function withOptions(old: Instance, state: ResourceState): Instance {
  const { protect, retainOnDelete, customTimeouts, additionalSecretOutputs, ignoreChanges, hideDiff } = state;
  const options = { protect, retainOnDelete, customTimeouts, additionalSecretOutputs, ignoreChanges, hideDiff };
  return { ...old, ...options, extra: withExtra(old.extra, "resourceHooks", state.extra?.resourceHooks) };
}
