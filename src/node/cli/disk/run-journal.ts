// The engine's journal port, on a log beside the state.
import { setImmediate as nextTurn } from "node:timers/promises";
import { messageOf, StackstepError } from "../../../model/errors.ts";
import type { JournalEntry } from "../../../model/journal.ts";
import type { Snapshot } from "../../../model/resource.ts";
import { containsSecret, isOutputValue, isSecret, mapChildren, type Value } from "../../../model/values.ts";
import type { Journal } from "../../../ports/journal.ts";
import { hasOpenSecrets } from "../../../secrets/crypter.ts";
import { replay } from "../../../state/reducer.ts";
import type { LogWriter } from "./record-log.ts";

export interface RunJournal extends Journal {
  /** Waits for the last commit. Gives the state to save, and what went wrong with the journal, if anything did. */
  finish(engineSnapshot: Snapshot): Promise<{ snapshot: Snapshot; failure: StackstepError | undefined }>;
}

/** Entries that are appended while one commit is under way share the next. */
export function groupCommits(log: Pick<LogWriter<readonly JournalEntry[]>, "commit">): RunJournal {
  let waiting: JournalEntry[] = [];
  let next: Promise<void> | undefined;
  let last = Promise.resolve();
  let begun = false;
  const commit = async () => {
    await nextTurn();
    const batch = waiting;
    waiting = [];
    next = undefined;
    await log.commit(batch).catch((cause) => {
      throw new StackstepError("storage-failed", `The journal could not be written: ${messageOf(cause)}`, { cause });
    });
  };
  return {
    append(entry) {
      // A new journal starts from its state anyway, and a run that changes nothing should leave no file.
      begun ||= entry.kind !== "rebase";
      if (!begun) return last;
      waiting.push(entry);
      next ??= last.then(commit);
      last = next;
      return next;
    },
    finish: async (snapshot) => ({
      snapshot,
      failure: await last.then(
        () => undefined,
        (error) => error,
      ),
    }),
  };
}

const blank = (value: Value): Value =>
  isSecret(value) || (isOutputValue(value) && containsSecret(value)) ? null : mapChildren(value, blank);

/**
 * For a real stack with no passphrase. The first secret stops the run, and no intent is taken after it. What a
 * provider has already made is still recorded, with null in place of its secrets, so that it is not lost.
 */
export function refusingSecrets(journal: RunJournal, base: Snapshot): RunJournal {
  const recorded: JournalEntry[] = [];
  let refusal: StackstepError | undefined;
  let blanked = false;
  const message = "This stack has a secret, and cannot store it without a passphrase. Set PULUMI_CONFIG_PASSPHRASE";
  return {
    async append(entry) {
      const secret = hasOpenSecrets(entry);
      if (secret) refusal ??= new StackstepError("passphrase-required", `${message}.`);
      if (!refusal || entry.kind === "outcome") {
        const stored = secret ? (blank(entry as unknown as Value) as unknown as JournalEntry) : entry;
        blanked ||= secret;
        recorded.push(stored);
        const refused = refusal;
        await journal.append(stored);
        if (!refused) return;
      }
      throw refusal;
    },
    async finish(engineSnapshot) {
      const { failure } = await journal.finish(engineSnapshot);
      if (!refusal) return { snapshot: engineSnapshot, failure };
      const remedy = `${message} and run \`up --refresh\`: the state has every resource, but null for each secret.`;
      return {
        snapshot: replay(base, recorded),
        failure: blanked ? new StackstepError(refusal.code, remedy) : refusal,
      };
    },
  };
}
