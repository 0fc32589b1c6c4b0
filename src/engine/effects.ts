// What each step asks of its provider, and the edits that record the answer.

import { sameValue } from "../model/diff.ts";
import { StackstepError } from "../model/errors.ts";
import type { Edit } from "../model/journal.ts";
import type { Instance, PendingKind } from "../model/resource.ts";
import { isProviderType } from "../model/urn.ts";
import { isUnknown, UNKNOWN } from "../model/values.ts";
import type { Step } from "../plan/steps.ts";
import { compact, sameRecord } from "../state/records.ts";
import { randomUuid } from "./environment.ts";
import { restoreSecrets, withSecretOutputs } from "./providers/conversions.ts";
import { referenceTo } from "./providers/registry.ts";
import type { Made, ProviderSession } from "./providers/session.ts";
import type { Run } from "./run.ts";

export interface Effect {
  readonly edits: readonly Edit[];
  readonly result?: Instance | undefined;
  /** The object exists and is recorded, but the step failed. */
  readonly initErrors?: readonly string[] | undefined;
}

/** Makes a changing call once its intent is durable. In a preview the operation ID is empty. */
export type Change = <T>(
  type: PendingKind,
  call: (session: ProviderSession, operationId: string) => Promise<T>,
) => Promise<T>;

const isCloudObject = (resource: Instance) => resource.custom && !isProviderType(resource.type);

export function effectOf(run: Run, step: Step, change: Change): Effect | Promise<Effect> {
  const [old, next] = [step.old as Instance, step.new as Instance];
  switch (step.op) {
    case "same":
      return keep(run, step.old, next);
    case "create":
    case "create-replacement":
      return create(run, step.old, next, change);
    case "update":
      return update(run, old, next, change);
    case "read":
    case "read-replacement":
      return read(run, step.old, next);
    case "import":
    case "import-replacement":
      return adopt(run, step.old, next);
    case "remove-pending-replace":
      return { edits: [{ kind: "drop", key: old.key }] };
    case "replace":
    case "refresh":
      return { edits: [] };
    default:
      return remove(run, step, change);
  }
}

/** Records `next` in the place of `old`, which is either the same instance or the one that it replaces. */
export function succession(run: Run, old: Instance | undefined, next: Instance): Edit[] {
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
function stillServes(run: Run, provider: Instance): boolean {
  if (!isProviderType(provider.type)) return false;
  return run.ledger.olds.users(provider.urn).some(({ key }) => {
    const user = run.recorder.state.get(key);
    return user?.provider === referenceTo(provider) && !user.pendingReplacement;
  });
}

export function keep(run: Run, old: Instance | undefined, next: Instance): Effect {
  if (!old) return { edits: [], result: next };
  const result = withSecretOutputs(next);
  // A provider that finds no difference goes on with the configuration that it had.
  if (isProviderType(next.type)) run.providers.register({ ...result, inputs: old.inputs }, old);
  return { result, edits: sameRecord(old, result) ? [{ kind: "keep", key: old.key }] : succession(run, old, result) };
}

async function create(run: Run, old: Instance | undefined, next: Instance, change: Change): Promise<Effect> {
  let made: Made = { id: "", outputs: {} };
  if (isCloudObject(next)) made = await change("creating", (session, operationId) => session.create(next, operationId));
  else if (next.custom) made = { id: run.preview ? UNKNOWN : randomUuid(run.environment), outputs: next.inputs };
  const now = run.timestamp();
  const result = madeInstance(run, { ...next, created: now, modified: now }, made);
  if (isProviderType(next.type)) run.providers.register(result);
  return { result, edits: succession(run, old, result), initErrors: result.initErrors };
}

async function update(run: Run, old: Instance, next: Instance, change: Change): Promise<Effect> {
  let made: Made = { id: old.id ?? "", outputs: next.custom ? next.inputs : {} };
  if (isCloudObject(next))
    made = await change("updating", (session, operationId) => session.update(next, old, operationId));
  const result = updatedInstance(run, old, next, made);
  if (isProviderType(next.type)) run.providers.register(result, old);
  return { result, edits: succession(run, old, result), initErrors: result.initErrors };
}

/** An update that failed midway keeps the old inputs, so that the next run sees the same difference. */
export function updatedInstance(run: Run, old: Instance, next: Instance, made: Made): Instance {
  const updated = madeInstance(run, { ...next, modified: run.timestamp() }, made);
  return made.initErrors ? { ...updated, inputs: old.inputs } : updated;
}

export function madeInstance(run: Run, next: Instance, { id, outputs, initErrors }: Made): Instance {
  const result = withSecretOutputs({ ...next, id, outputs });
  const { scrubber } = run.reporter;
  scrubber.learn(result.outputs);
  return compact({ ...result, initErrors: initErrors?.map((message) => scrubber.scrub(message)) });
}

async function read(run: Run, old: Instance | undefined, next: Instance): Promise<Effect> {
  const { urn, id = "", inputs } = next;
  const found = isUnknown(id) ? { id, outputs: {} } : await find(run, next, { urn, id, inputs, outputs: inputs });
  const changed = old && !(sameValue(old.inputs, inputs) && sameValue(old.outputs, found.outputs));
  const result = madeInstance(run, { ...next, modified: changed ? run.timestamp() : next.modified }, found);
  return { result, edits: succession(run, old, sameObject(old, result)), initErrors: result.initErrors };
}

async function adopt(run: Run, old: Instance | undefined, next: Instance): Promise<Effect> {
  const found = await find(run, next, { urn: next.urn, id: next.id ?? "" });
  if (!found.inputs)
    throw new StackstepError("unsupported", "The provider gave no inputs for the object, so it cannot import it");
  const now = run.timestamp();
  // What the program marks as secret must not be recorded in the clear, even until the next step.
  const [inputs, outputs] = [restoreSecrets(found.inputs, next.inputs), restoreSecrets(found.outputs, next.inputs)];
  const result = sameObject(
    old,
    madeInstance(run, { ...next, inputs, created: now, modified: now }, { ...found, outputs }),
  );
  return { result, edits: succession(run, old, result) };
}

/** An object that turns out to be the managed one, under another spelling of its ID, must not be deleted as replaced. */
const sameObject = (old: Instance | undefined, next: Instance): Instance =>
  old && !old.external && old.id === next.id && old.provider === next.provider ? { ...next, key: old.key } : next;

async function find(run: Run, resource: Instance, request: Parameters<ProviderSession["read"]>[0]): Promise<Made> {
  const found = await (await run.providers.session(resource.provider)).read(request);
  if (!found) throw new StackstepError("not-found", `The object ${JSON.stringify(request.id)} does not exist`);
  return found;
}

async function remove(run: Run, step: Step, change: Change): Promise<Effect> {
  const old = step.old as Instance;
  if (old.protect && step.logical && !old.delete) {
    throw new StackstepError(
      "protected",
      `${old.urn} is protected, so it cannot be deleted; deploy it without its protect option, or unprotect it in the state`,
    );
  }
  const current = run.recorder.state.get(old.key) ?? old;
  const hasObject = isCloudObject(old) && !old.external && !current.pendingReplacement;
  if (hasObject && !run.preview && !old.retainOnDelete && !step.goesWithAnother) {
    await change("deleting", (session, operationId) => session.delete(old, operationId));
  }
  return {
    edits: [
      step.awaitsReplacement
        ? { kind: "amend", resource: { ...current, pendingReplacement: true } }
        : { kind: "drop", key: old.key },
    ],
  };
}
