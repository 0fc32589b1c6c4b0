// One update of a state file: entries go to the journal, and the whole state is written once, at the end.
import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { StackRef } from "../../api/stack.ts";
import { changedMeanwhile, noKey } from "../../backend/errors.ts";
import type { Mode, StoredState, Update, UpdateEnd } from "../../backend/port.ts";
import { leavesAsItWas, withNullForSecrets } from "../../backend/pulumi-state.ts";
import type { ReadDeployment } from "../../formats/deployment.ts";
import { hasCode, messageOf, StackstepError } from "../../model/errors.ts";
import { hasOpenSecrets } from "../../secrets/crypter.ts";
import type { PassphraseKey } from "../../secrets/passphrase.ts";
import { moveSnapshot } from "../../state/edits.ts";
import { type FileContent, rescueText, revisionOf } from "./file.ts";
import { sealed } from "./secrets.ts";
import type { Session } from "./session.ts";

interface Start {
  readonly ref: StackRef;
  readonly mode: Mode;
  /** It has no journal, so the keys of its resources are their positions, as they will be for whoever replays ours. */
  readonly base: FileContent;
  readonly before: StoredState;
  readonly key: PassphraseKey | undefined;
}

/** Puts a state that could not be written somewhere else, since it may be the only record of new objects. */
async function rescue(text: string): Promise<string> {
  try {
    const path = join(await mkdtemp(join(tmpdir(), "stackstep-")), "state.json");
    await writeFile(path, text, { mode: 0o600, flush: true });
    return `The new state needed another place, until it can be copied over the old one. It is in ${path}.`;
  } catch {
    return `The new state could be written nowhere, so here it is:\n${text}`;
  }
}

export function fileUpdate(
  { file, keys, unlock, secrets, warn }: Session,
  { ref, mode, base, before, key }: Start,
): Update {
  const run = crypto.randomUUID();
  const journal = file.startJournal(base, { simulated: mode === "simulated", run }, key);
  const cannotStore = (data: unknown) => !key && secrets === "sealed" && hasOpenSecrets(data);
  let journalled = 0;
  let needsRescue = false;
  let refusedSecret = false;

  /** A file holds one stack, so an imported state takes its name and its passphrase. */
  async function documentOf({ state, entries, rename, passphrase }: UpdateEnd): Promise<ReadDeployment> {
    if (state.sealed && secrets === "sealed")
      throw new StackstepError("unsupported", `${file.path} cannot carry secrets unopened. Give their passphrase`);
    if (!entries && cannotStore(state)) throw noKey();
    let snapshot = moveSnapshot(state.snapshot, rename?.to ?? ref);
    if (cannotStore(snapshot)) {
      // What a provider has made must not be lost for want of a key.
      snapshot = withNullForSecrets(snapshot);
      warn("The state has every resource, but null for each secret. Give a passphrase, and run `up --refresh`.");
    }
    const { document } = base;
    const rest = state.carried?.rest;
    const carried = document.form === "checkpoint" ? { ...rest, checkpoint: document.carried?.checkpoint } : rest;
    const next = { ...document, snapshot, carried, simulated: mode === "simulated" && !state.previewOnly };
    if (passphrase === undefined) return sealed(next, key);
    return sealed({ ...next, secretsProvider: undefined }, await keys.derive(passphrase));
  }

  /**
   * Another Stackstep would have taken our journal in. So while it is intact, only a program that ignores locks can
   * have changed the file, and then both versions are kept.
   */
  async function save(document: ReadDeployment | undefined): Promise<void> {
    if (!(await journal.isIntact())) {
      if (!document) return;
      const now = await file.read(unlock);
      if (now.digest !== base.digest || (now.journal && now.journal.length !== journalled)) throw changedMeanwhile();
    }
    await file.save(base, document);
  }

  return {
    before,
    async write(entries) {
      // A new journal starts from its state anyway, and a run that changes nothing should leave no file.
      if (entries.some(({ kind }) => journalled > 0 || kind !== "rebase")) {
        needsRescue = true;
        const blanked = cannotStore(entries);
        if (blanked && !refusedSecret) {
          refusedSecret = true;
          throw noKey();
        }
        await journal.append(blanked ? withNullForSecrets(entries) : entries).catch((cause) => {
          throw new StackstepError("storage-failed", `The journal could not be written: ${messageOf(cause)}`, {
            cause,
          });
        });
        journalled += entries.length;
      }
      return revisionOf(base.digest, journalled);
    },
    async finish(end) {
      const unchanged =
        end.passphrase === undefined && leavesAsItWas(end, before) && !(key && hasOpenSecrets(base.document));
      const document = unchanged ? undefined : await documentOf(end);
      await save(document).catch(async (cause) => {
        if (needsRescue && document) warn(await rescue(rescueText(document, run)));
        needsRescue = false;
        const message = `The new state could not be written to ${file.path}: ${messageOf(cause)}`;
        throw new StackstepError(hasCode(cause, "conflict") ? "conflict" : "storage-failed", message, { cause });
      });
    },
  };
}
