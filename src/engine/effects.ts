// What each step asks of its provider, and the edits that record the answer.
import { sameValue } from "../model/diff.ts";
import { StackstepError } from "../model/errors.ts";
import type { Edit } from "../model/journal.ts";
import type { Instance, PendingKind } from "../model/resource.ts";
import type { DiffKind, StepReport } from "../model/steps.ts";
import { isProviderType } from "../model/urn.ts";
import { isUnknown, mapValues, UNKNOWN } from "../model/values.ts";
import { diffResource } from "../plan/diff.ts";
import type { Removal, Step } from "../plan/steps.ts";
import { sameRecord } from "../state/records.ts";
import { randomUuid, timestamp } from "./environment.ts";
import {
  createdInstance,
  madeInstance,
  readRequest,
  refreshedInstance,
  succession,
  updatedInstance,
} from "./instances.ts";
import type { PolicyNeeds } from "./on-demand/policies.ts";
import { drive } from "./oracle.ts";
import { restoreSecrets, withSecretOutputs } from "./providers/conversions.ts";
import { configOf } from "./providers/plugin-inputs.ts";
import type { Made, ProviderSession } from "./providers/session.ts";
import type { Run } from "./run.ts";

export type EffectNeeds = PolicyNeeds & Pick<Run, "operation" | "info" | "environment" | "recorder">;

/** What a refresh found, which its last event shows. */
type Found = Pick<StepReport, "op" | "diffs" | "detailedDiff">;

export interface Effect {
  readonly edits: readonly Edit[];
  readonly result?: Instance | undefined;
  /** The object exists and is recorded, but the step failed. */
  readonly initErrors?: readonly string[] | undefined;
  readonly found?: Found;
}

/** Makes a changing call once its intent is durable. In a preview the operation ID is empty. */
export type Change = <T>(
  type: PendingKind,
  call: (session: ProviderSession, operationId: string) => Promise<T>,
) => Promise<T>;

const isCloudObject = (resource: Instance) => resource.custom && !isProviderType(resource.type);

export function effectOf(run: EffectNeeds, step: Step, change: Change): Effect | Promise<Effect> {
  switch (step.op) {
    case "same":
      return keep(run, step.old, step.new);
    case "create":
    case "create-replacement":
      return create(run, step.old, step.new, change);
    case "update":
      return update(run, step.old, step.new, change);
    case "read":
    case "read-replacement":
      return read(run, step.old, step.new);
    case "import":
    case "import-replacement":
      return adopt(run, step.old, step.new);
    case "refresh":
      return reread(run, step.old);
    case "replace":
      return { edits: [] };
    case "remove-pending-replace":
      return { edits: [{ kind: "drop", key: step.old.key }] };
    default:
      return remove(run, step, change);
  }
}

export function keep(run: EffectNeeds, old: Instance | undefined, next: Instance): Effect {
  if (!old) return { edits: [], result: next };
  const result = withSecretOutputs(next);
  // A provider that finds no difference goes on with the configuration that it had.
  if (isProviderType(next.type)) run.providers.register({ ...result, inputs: old.inputs }, old);
  return { result, edits: sameRecord(old, result) ? [{ kind: "keep", key: old.key }] : succession(run, old, result) };
}

async function create(run: EffectNeeds, old: Instance | undefined, next: Instance, change: Change): Promise<Effect> {
  let made: Made = { id: "", outputs: {} };
  if (isCloudObject(next)) made = await change("creating", (session, operationId) => session.create(next, operationId));
  else if (next.custom)
    made = { id: run.info.preview ? UNKNOWN : randomUuid(run.environment), outputs: configOf(next.inputs) };
  const result = createdInstance(run, next, made);
  if (isProviderType(next.type)) run.providers.register(result);
  return { result, edits: succession(run, old, result), initErrors: result.initErrors };
}

async function update(run: EffectNeeds, old: Instance, next: Instance, change: Change): Promise<Effect> {
  let made: Made = { id: old.id ?? "", outputs: next.custom ? configOf(next.inputs) : {} };
  if (isCloudObject(next))
    made = await change("updating", (session, operationId) => session.update(next, old, operationId));
  const result = updatedInstance(run, old, next, made);
  if (isProviderType(next.type)) run.providers.register(result, old);
  return { result, edits: succession(run, old, result), initErrors: result.initErrors };
}

async function read(run: EffectNeeds, old: Instance | undefined, next: Instance): Promise<Effect> {
  const { urn, id = "", inputs } = next;
  const found = isUnknown(id)
    ? { id, outputs: {} }
    : await run.providers.find(next, { urn, id, inputs, outputs: inputs });
  const changed = old && !(sameValue(old.inputs, inputs) && sameValue(old.outputs, found.outputs));
  const result = madeInstance(run, { ...next, modified: changed ? timestamp(run.environment) : next.modified }, found);
  return { result, edits: succession(run, old, sameObject(old, result)), initErrors: result.initErrors };
}

export async function findImported(run: EffectNeeds, next: Instance): Promise<Made & Pick<Instance, "inputs">> {
  const found = await run.providers.find(next, {
    urn: next.urn,
    id: next.id ?? "",
    timeout: next.customTimeouts?.read,
  });
  if (!found.inputs)
    throw new StackstepError("unsupported", "The provider gave no inputs for the object, so it cannot import it");
  // What the program marks as secret must not be recorded in the clear, even until the next step.
  const [inputs, outputs] = [restoreSecrets(found.inputs, next.inputs), restoreSecrets(found.outputs, next.inputs)];
  return { ...found, inputs, outputs };
}

async function adopt(run: EffectNeeds, old: Instance | undefined, next: Instance): Promise<Effect> {
  const found = await findImported(run, next);
  const result = sameObject(old, createdInstance(run, { ...next, inputs: found.inputs }, found));
  return { result, edits: succession(run, old, result) };
}

/** An object that turns out to be the managed one, under another spelling of its ID, must not be deleted as replaced. */
const sameObject = (old: Instance | undefined, next: Instance): Instance =>
  old && !old.external && old.id === next.id && old.provider === next.provider ? { ...next, key: old.key } : next;

/** An object that is gone gives no result. It leaves the state at the end of the phase, when its links can be mended. */
async function reread(run: EffectNeeds, old: Instance): Promise<Effect> {
  const effect = (result: Instance | undefined, found: Found): Effect => ({
    result,
    edits: !result || sameRecord(old, result) ? [] : [{ kind: "amend", resource: result }],
    // The refresh before an update stays a "refresh" whatever it finds, and so is not counted.
    found: run.operation.kind === "refresh" ? found : { ...found, op: "refresh" },
  });
  if (!isCloudObject(old) || old.pendingReplacement) return effect(old, { op: "same" });
  const answer = await (await run.providers.session(old.provider)).read(readRequest(old));
  if (!answer) return effect(undefined, { op: "delete" });
  const next = refreshedInstance(run, old, answer);
  if (next.initErrors) {
    const message = `${old.urn} is unhealthy: ${next.initErrors.join("; ")}`;
    run.outcome.report({ severity: "warning", urn: old.urn, message });
  }
  // A stopped run asks for no diff, and still keeps what it has read.
  if (old.external || run.outcome.stopped)
    return effect(next, { op: sameValue(old.outputs, next.outputs) ? "same" : "update" });

  // The provider is asked what an update back to the old inputs would do, and its answer is turned round.
  const diff = await drive(run, diffResource(next, next, old.inputs));
  const detailedDiff =
    diff.detailedDiff && mapValues(diff.detailedDiff, (change) => ({ ...change, kind: inverse(change.kind) }));
  return effect(next, { op: diff.changes === "none" ? "same" : "update", diffs: diff.diffs, detailedDiff });
}

const INVERSES: Partial<Record<DiffKind, DiffKind>> = {
  add: "delete",
  "add-replace": "delete-replace",
  delete: "add",
  "delete-replace": "add-replace",
};
const inverse = (kind: DiffKind) => INVERSES[kind] ?? kind;

async function remove(run: EffectNeeds, step: Removal, change: Change): Promise<Effect> {
  const { old } = step;
  if (step.logical && run.ledger.protects(old)) {
    throw new StackstepError(
      "protected",
      `${old.urn} is protected, so it cannot be deleted; deploy it without its protect option, or unprotect it in the state`,
    );
  }
  const current = run.recorder.state.get(old.key) ?? old;
  const hasObject = isCloudObject(old) && !old.external && !current.pendingReplacement;
  if (hasObject && !run.info.preview && !old.retainOnDelete && !step.goesWithAnother) {
    await change("deleting", (session, operationId) => session.delete(old, operationId));
  }
  if (!step.awaitsReplacement) return { edits: [{ kind: "drop", key: old.key }] };
  return { edits: [{ kind: "amend", resource: { ...current, pendingReplacement: true } }] };
}
