// Settles the operations that an interrupted run left pending.
import { StackstepError } from "../../model/errors.ts";
import type { Edit } from "../../model/journal.ts";
import type { Instance, PendingOperation } from "../../model/resource.ts";
import type { RecoveryDecision } from "../../model/run.ts";
import type { Ledger } from "../../plan/ledger.ts";
import type { Collected } from "../../ports/provider.ts";
import { mapLinks } from "../../state/links.ts";
import { createdInstance, readRequest, refreshedInstance, succession, updatedInstance } from "../instances.ts";
import { restoreSecrets } from "../providers/conversions.ts";
import type { Made } from "../providers/session.ts";
import type { Run } from "../run.ts";

type Needs = Pick<Run, "environment" | "host" | "ledger" | "providers" | "recorder" | "reporter">;

interface Settlement {
  readonly edits: readonly Edit[];
  /** Completes "The interrupted … was settled: ". */
  readonly note: string;
}

const NOTHING: Settlement = { edits: [], note: "nothing had changed" };

/** An interrupted create stays pending unless the host knows its outcome or a decision is given. */
export async function recover(
  run: Needs & Pick<Run, "info" | "outcome" | "slots">,
  decisions: readonly RecoveryDecision[],
): Promise<void> {
  const { pending } = run.recorder.state.snapshot();
  const byId = new Map(decisions.map((decision) => [decision.operation, decision]));
  const ids = new Set(pending.map(({ id }) => id));
  const stray = decisions.find(({ operation }) => !ids.has(operation));
  if (stray)
    throw new StackstepError("not-found", `No operation with the ID ${JSON.stringify(stray.operation)} is pending`);

  async function settleOne(operation: PendingOperation): Promise<void> {
    const { id, type, resource } = operation;
    const { urn } = resource;
    const interrupted = `An earlier run was interrupted while ${type} ${urn}`;
    if (run.outcome.stopped) return;
    try {
      run.reporter.redactor.learn(resource.inputs);
      const settlement = run.info.preview ? undefined : await settle(run, operation, byId.get(id));
      if (!settlement) {
        const advice =
          type === "creating"
            ? "the object may exist, so adopt it by its ID or drop the operation"
            : "the next change settles that first";
        run.outcome.report({
          severity: "warning",
          code: "pending-operation",
          urn,
          message: `${interrupted}; ${advice}`,
        });
        return;
      }
      run.outcome.report({ severity: "info", urn, message: `${interrupted}: ${settlement.note}` });
      if (await run.recorder.outcome(settlement.edits, id)) run.host.acknowledge?.(id);
    } catch (error) {
      run.outcome.reportError(
        error,
        "provider-failed",
        urn,
        `The interrupted operation on ${urn} could not be settled`,
      );
    }
  }

  await Promise.all(pending.map((operation) => run.slots.run(() => settleOne(operation))));
  run.recorder.rebase();
}

async function settle(
  run: Needs,
  operation: PendingOperation,
  decision: RecoveryDecision | undefined,
): Promise<Settlement | undefined> {
  if (operation.type === "reading" || operation.type === "importing") return NOTHING;
  // A host has never seen an operation that came from a Pulumi file, so its word on one means nothing.
  const asked = operation.id.startsWith("imported-") ? undefined : run.host.collect?.(operation.id);
  // A decision must be possible with the host out of reach.
  const collected: Collected = (await (decision ? asked?.catch(() => undefined) : asked)) ?? { status: "unknown" };
  if (collected.status === "failed") return NOTHING;
  const old = subjectOf(run, operation);
  const made = madeBy(operation, collected);

  if (operation.type === "creating") {
    if (made?.id) return adopted(run, operation, old, made);
    if (decision?.action !== "adopt") return decision && { edits: [], note: "the operation is dropped" };
    const { resource } = operation;
    const found = await run.providers.find(
      resource,
      readRequest({ ...resource, id: decision.id, outputs: resource.inputs }),
    );
    // Adopting the object that is to be replaced would delete it at the end of the next update.
    if (old && old.id === found.id && !old.pendingReplacement && !old.external) {
      const message = `The object ${JSON.stringify(found.id)} is the one that was being replaced`;
      throw new StackstepError("already-exists", message);
    }
    return adopted(run, operation, old, withSecrets(found, operation));
  }

  if (!old || decision?.action === "drop") return { edits: [], note: "the operation is dropped" };
  if (made && operation.type === "deleting") return deleted(run.ledger, old, operation);
  if (made) {
    const updated = updatedInstance(run, old, intended(run.ledger, operation, old.key), { ...made, id: old.id ?? "" });
    return { edits: succession(run, old, updated), note: "the update had finished, and is now recorded" };
  }
  const found = await (await run.providers.session(old.provider)).read(readRequest(old));
  if (!found) return deleted(run.ledger, old, operation);
  return {
    edits: [{ kind: "amend", resource: refreshedInstance(run, old, withSecrets(found, operation)) }],
    note: "its state has been read again",
  };
}

/** The instance that was being updated, deleted or replaced. */
function subjectOf({ recorder, ledger }: Needs, { key, resource, type }: PendingOperation): Instance | undefined {
  const byKey = key === undefined ? undefined : recorder.state.get(key);
  if (type === "creating") return ledger.olds.live(resource.urn) ?? (byKey?.delete ? undefined : byKey);
  return (
    byKey ?? ledger.olds.instances(resource.urn).find(({ id }) => id === resource.id) ?? ledger.olds.live(resource.urn)
  );
}

function madeBy(operation: PendingOperation, collected: Collected): Made | undefined {
  if (collected.status === "init-failed")
    return withSecrets({ ...collected.object, initErrors: collected.reasons }, operation);
  return collected.status === "succeeded"
    ? withSecrets(
        {
          id: collected.id ?? "",
          outputs: collected.outputs ?? {},
          refreshBeforeUpdate: collected.refreshBeforeUpdate,
        },
        operation,
      )
    : undefined;
}

/** The answer may have come by a way that drops the marks of secrets. */
function withSecrets(made: Made, { resource: { inputs } }: PendingOperation): Made {
  return {
    ...made,
    inputs: made.inputs && restoreSecrets(made.inputs, inputs),
    outputs: restoreSecrets(made.outputs, inputs),
  };
}

/** The resource as the operation meant it, less any link to what has left the state since. */
function intended({ olds }: Ledger, { resource }: PendingOperation, key: number): Instance {
  if (resource.provider && !olds.provider(resource.provider))
    throw new StackstepError("provider-missing", "Its provider is no longer in the state");
  return { ...mapLinks(resource, (urn) => (olds.instances(urn).length > 0 ? urn : undefined)), key };
}

function adopted(run: Needs, operation: PendingOperation, old: Instance | undefined, made: Made): Settlement {
  const resource = createdInstance(run, intended(run.ledger, operation, run.ledger.newKey()), made);
  return { edits: succession(run, old, resource), note: `the object ${made.id} is adopted` };
}

/** A record stays, as awaiting its replacement, if it was deleted for one or others still name it. */
function deleted(ledger: Ledger, old: Instance, { resource }: PendingOperation): Settlement {
  const needed = !old.delete && (resource.pendingReplacement || ledger.olds.users(old.urn).length > 0);
  const edit: Edit = needed
    ? { kind: "amend", resource: { ...old, pendingReplacement: true } }
    : { kind: "drop", key: old.key };
  return { edits: [edit], note: "the object is gone" };
}
