// How a provider's answer becomes an instance, and takes the place of the old one.
import type { Edit } from "../model/journal.ts";
import type { Instance, ResourceState } from "../model/resource.ts";
import { isProviderType } from "../model/urn.ts";
import { deepEqual } from "../model/values.ts";
import type { ReadObjectRequest } from "../ports/provider.ts";
import { compact, withExtra } from "../state/records.ts";
import { timestamp } from "./environment.ts";
import { withSecretOutputs } from "./providers/conversions.ts";
import { referenceTo } from "./providers/registry.ts";
import type { Made } from "./providers/session.ts";
import type { Run } from "./run.ts";

type MakingNeeds = Pick<Run, "environment" | "reporter">;
type StateNeeds = Pick<Run, "ledger" | "recorder">;

/** An update that failed midway keeps the old inputs, so that the next run sees the same difference. */
export function updatedInstance(run: MakingNeeds, old: Instance, next: Instance, made: Made): Instance {
  const updated = madeInstance(run, { ...next, modified: timestamp(run.environment) }, made);
  return made.initErrors ? { ...updated, inputs: old.inputs } : updated;
}

export function madeInstance(
  run: MakingNeeds,
  next: Instance,
  { id, outputs, initErrors, refreshBeforeUpdate }: Made,
): Instance {
  const { redactor } = run.reporter;
  // Another stack's outputs have their own marks, and are not searched for this run's secrets a second time.
  const result = withSecretOutputs(
    { ...next, id, outputs },
    next.type === "pulumi:pulumi:StackReference" ? undefined : redactor,
  );
  redactor.learn(result.outputs);
  const extra = withExtra(next.extra, "refreshBeforeUpdate", refreshBeforeUpdate ? true : undefined);
  return compact({ ...result, extra, initErrors: initErrors?.map((message) => redactor.scrub(message)) });
}

export function createdInstance(run: MakingNeeds, next: Instance, made: Made): Instance {
  const now = timestamp(run.environment);
  return madeInstance(run, { ...next, created: now, modified: now }, made);
}

export function readRequest({ urn, id = "", inputs, outputs, customTimeouts }: ResourceState): ReadObjectRequest {
  return { urn, id, inputs, outputs, timeout: customTimeouts?.read };
}

export function refreshedInstance(run: MakingNeeds, old: Instance, found: Made): Instance {
  // The old values are kept where they are equal, so that they are neither held nor written twice.
  const inputs = found.inputs ?? old.inputs;
  const next = madeInstance(run, { ...old, inputs: deepEqual(inputs, old.inputs) ? old.inputs : inputs }, found);
  const unchanged = next.inputs === old.inputs && deepEqual(next.outputs, old.outputs);
  return unchanged ? { ...next, outputs: old.outputs } : { ...next, modified: timestamp(run.environment) };
}

/** Records `next` in the place of `old`, which is either the same instance or the one that it replaces. */
export function succession(run: StateNeeds, old: Instance | undefined, next: Instance): Edit[] {
  const edits: Edit[] = [{ kind: "put", resource: compact(next) }];
  const current = old && run.recorder.state.get(old.key);
  if (!current) return edits;
  if (current.urn !== next.urn) edits.push({ kind: "rename", from: current.urn, to: next.urn });
  if (current.key === next.key) return edits;
  const gone = current.pendingReplacement && !stillServes(run, current);
  const resource = compact({ ...current, delete: true, pendingReplacement: undefined });
  return [...edits, gone ? { kind: "drop", key: current.key } : { kind: "amend", resource }];
}

/** A deleted provider's configuration is still needed by users that no cascade reached. */
function stillServes(run: StateNeeds, provider: Instance): boolean {
  if (!isProviderType(provider.type)) return false;
  return run.ledger.olds.users(provider.urn).some(({ key }) => {
    const user = run.recorder.state.get(key);
    return user?.provider === referenceTo(provider) && !user.pendingReplacement;
  });
}
