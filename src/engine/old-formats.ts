import type { Edit } from "../model/journal.ts";
import type { Instance } from "../model/resource.ts";
import { isProviderType, packageOf } from "../model/urn.ts";
import { randomUuid } from "./environment.ts";
import { defaultProviderGoal } from "./provider-choice.ts";
import { referenceTo } from "./providers/registry.ts";
import type { Run } from "./run.ts";

/** States from before providers were resources, and repaired ones, have custom resources that name none. */
export function assignDefaultProviders(run: Run): void {
  const { ledger } = run;
  const added = new Map<string, Instance>();
  const edits: Edit[] = [];
  for (const resource of ledger.olds.resources) {
    if (!resource.custom || resource.provider || isProviderType(resource.type)) continue;
    const { state } = defaultProviderGoal(run, { name: packageOf(resource.type) });
    let provider = ledger.olds.live(state.urn) ?? added.get(state.urn);
    if (!provider) {
      provider = { ...state, key: ledger.newKey(), id: randomUuid(run.environment), outputs: state.inputs };
      added.set(state.urn, provider);
      edits.push({ kind: "put", resource: provider });
    }
    edits.push({ kind: "amend", resource: { ...resource, provider: referenceTo(provider) } });
  }
  if (edits.length === 0) return;
  run.recorder.outcome(edits);
  run.rebase();
}
