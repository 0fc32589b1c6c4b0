// Gives a default provider to each custom resource that has none, as in very old states and repaired ones.
import type { Edit } from "../../model/journal.ts";
import type { Instance } from "../../model/resource.ts";
import { packageOf } from "../../model/urn.ts";
import { randomUuid } from "../environment.ts";
import { defaultProviderGoal, lacksProvider } from "../provider-choice.ts";
import { configOf } from "../providers/plugin-inputs.ts";
import { referenceTo } from "../providers/registry.ts";
import type { Run } from "../run.ts";

export function assignDefaultProviders(run: Pick<Run, "info" | "environment" | "ledger" | "recorder">): void {
  const { ledger, recorder } = run;
  const added = new Map<string, Instance>();
  const edits: Edit[] = [];
  for (const resource of ledger.olds.resources) {
    if (!lacksProvider(resource)) continue;
    const { state } = defaultProviderGoal(run.info, { name: packageOf(resource.type) });
    let provider = ledger.olds.live(state.urn) ?? added.get(state.urn);
    if (!provider) {
      provider = { ...state, key: ledger.newKey(), id: randomUuid(run.environment), outputs: configOf(state.inputs) };
      added.set(state.urn, provider);
      edits.push({ kind: "put", resource: provider });
    }
    edits.push({ kind: "amend", resource: { ...resource, provider: referenceTo(provider) } });
  }
  if (edits.length === 0) return;
  recorder.outcome(edits);
  recorder.rebase();
}
