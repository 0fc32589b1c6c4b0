// Brings existing objects into the state by their IDs, with no program.
import { StackstepError } from "../model/errors.ts";
import type { Instance } from "../model/resource.ts";
import type { ImportSpec } from "../model/run.ts";
import { makeUrn, packageOf, STACK_TYPE } from "../model/urn.ts";
import { type Goal, step } from "../plan/steps.ts";
import { Deployer } from "./deployer.ts";
import { urnOf } from "./goals.ts";
import { defaultProviderGoal } from "./provider-choice.ts";
import { pluginVersion } from "./providers/plugin-inputs.ts";
import { referenceTo } from "./providers/registry.ts";
import type { Run } from "./run.ts";
import { runStep } from "./step-runner.ts";

export async function importResources(run: Run, imports: readonly ImportSpec[]): Promise<void> {
  const { ledger, info } = run;
  const deployer = new Deployer(run);
  const added = new Map<string, Instance>();
  const find = (urn: string) => ledger.olds.live(urn) ?? added.get(urn) ?? ledger.visits.get(urn)?.result;
  const ensure = async (goal: Goal) => find(goal.state.urn) ?? ((await deployer.deploy(goal)).result as Instance);
  const rootUrn = makeUrn(info.stack, info.project, STACK_TYPE, `${info.project}-${info.stack}`);

  for (const spec of imports) {
    const { type, id, protect, parent = rootUrn } = spec;
    const urn = urnOf(info, { ...spec, parent }, true);
    const refuse = (code: "already-exists" | "not-found" | "invalid-argument", cause: string) =>
      new StackstepError(code, `${urn} cannot be imported: ${cause}`, { urn });
    if (!id) throw refuse("invalid-argument", "it has no ID");
    if (find(urn)) throw refuse("already-exists", "it is in the state already");
    if (parent !== rootUrn && !find(parent)) throw refuse("not-found", `its parent ${parent} is not in the state`);
    const explicit = spec.provider ? find(spec.provider) : undefined;
    if (spec.provider && !explicit?.type.endsWith(`:providers:${packageOf(type)}`))
      throw refuse("not-found", `${spec.provider} is not a provider of its package in the state`);

    await ensure({ state: { urn: rootUrn, type: STACK_TYPE, custom: false, inputs: {}, outputs: {} } });
    const provider =
      explicit ??
      (await ensure(defaultProviderGoal(info, { name: packageOf(type), version: pluginVersion(spec.version) })));
    const state = { urn, type, custom: true, id, inputs: {}, outputs: {}, parent, protect };
    const next = ledger.newInstance({ state: { ...state, provider: referenceTo(provider) } });
    const { result } = await runStep(run, step({ op: "import", new: next, reason: { kind: "import", id } }));
    if (result) added.set(urn, result);
    run.outcome.throwIfStopped();
  }
}
