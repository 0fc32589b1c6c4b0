// The record of changing calls. It outlives sessions, so that a page that comes back can learn what happened.
import { hasCode, messageOf, StackstepError } from "../../../model/errors.ts";
import { type CloudObject, type Collected, InitFailedError } from "../../../ports/provider.ts";

type Outcome = Promise<Partial<CloudObject> | undefined>;

/** What became of a changing call, once it has ended. */
export async function collected(outcome: Promise<unknown>): Promise<Collected> {
  try {
    const { id, outputs, refreshBeforeUpdate } = (await (outcome as Outcome)) ?? {};
    return { status: "succeeded", id, outputs, refreshBeforeUpdate };
  } catch (error) {
    if (error instanceof InitFailedError)
      return { status: "init-failed", object: error.object, reasons: error.reasons };
    const definite = error instanceof StackstepError && !hasCode(error, "outcome-unknown");
    return definite ? { status: "failed", message: messageOf(error) } : { status: "unknown" };
  }
}

export function createOperations(retentionMs: number) {
  const running = new Map<string, Outcome>();
  /** In order of expiry. An entry without an outcome only bars its ID from running. */
  const settled = new Map<string, { readonly expires: number; outcome?: Outcome | undefined }>();
  let draining = false;

  const remember = (key: string, outcome?: Outcome) => settled.set(key, { expires: Date.now() + retentionMs, outcome });

  function expire(): void {
    const now = Date.now();
    for (const [key, { expires }] of settled) {
      if (expires > now) return;
      settled.delete(key);
    }
  }
  const sweeper = setInterval(expire, Math.min(retentionMs, 60_000)).unref();

  const outcomeOf = (key: string) => running.get(key) ?? settled.get(key)?.outcome;

  return {
    /** Starts the call, unless one with this key has been seen. */
    async run(key: string, start: () => Promise<unknown>): Outcome {
      const known = outcomeOf(key);
      if (known) return known;
      if (settled.has(key))
        throw new StackstepError("outcome-unknown", "The operation is closed, and is not run again");
      if (draining) throw new StackstepError("closed", "The gateway is shutting down, and starts no more changes");
      const outcome = start() as Outcome;
      running.set(key, outcome);
      return outcome.finally(() => {
        running.delete(key);
        remember(key, outcome);
      });
    },

    async collect(key: string): Promise<Collected> {
      const outcome = outcomeOf(key);
      if (!outcome) {
        // The call may still be on its way. Once someone has been told "unknown", it must not happen behind their back.
        if (!settled.has(key)) remember(key);
        return { status: "unknown" };
      }
      return collected(outcome);
    },

    acknowledge(key: string): void {
      const entry = settled.get(key);
      if (entry) entry.outcome = undefined;
    },

    /** Starts no more calls, and waits for those that run. Resolves to whether there were any. */
    async drain(): Promise<boolean> {
      draining = true;
      clearInterval(sweeper);
      return (await Promise.allSettled(running.values())).length > 0;
    },
  };
}

export type Operations = ReturnType<typeof createOperations>;
