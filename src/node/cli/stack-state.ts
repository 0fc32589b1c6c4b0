// What commands do with a state file, beyond reading and writing it.
import { mkdir, mkdtemp, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { ReadDeployment } from "../../formats/deployment.ts";
import { foreignKeyError, saltOf } from "../../formats/deployment-secrets.ts";
import { messageOf, StackstepError } from "../../model/errors.ts";
import type { ResourceState, Snapshot } from "../../model/resource.ts";
import { isUrn, nameOf } from "../../model/urn.ts";
import { hasSealedSecrets, openSnapshot } from "../../secrets/crypter.ts";
import { ifPresent, throughLinks } from "../disk/files.ts";
import { UsageError } from "./arguments.ts";
import { type LockOptions, withLock } from "./disk/lock.ts";
import { readState, type StateFile, stateText, writeState } from "./disk/state-file.ts";
import type { Keys } from "./keys.ts";
import { say, type Terminal, warn } from "./terminal.ts";

export async function openedSnapshot({ path, document }: StateFile, keys: Keys): Promise<Snapshot> {
  if (!hasSealedSecrets(document.snapshot)) return document.snapshot;
  const salt = saltOf(document.secretsProvider);
  if (salt === undefined) throw foreignKeyError(document.secretsProvider, path);
  return openSnapshot(document.snapshot, (await keys.unlock(salt, path)).crypter);
}

/** Puts a state that could not be written somewhere else, since it may be the only record of new objects. */
async function rescue(text: string, terminal: Terminal): Promise<string> {
  try {
    const path = join(await mkdtemp(join(tmpdir(), "stackstep-")), "state.json");
    await writeFile(path, text, { mode: 0o600, flush: true });
    return `It is in ${path}.`;
  } catch {
    terminal.err(text);
    return "It is printed above.";
  }
}

export async function saveState(file: StateFile, document: ReadDeployment, terminal: Terminal): Promise<void> {
  const text = stateText(document);
  try {
    const displaced = await writeState(file, text);
    if (displaced)
      warn(terminal, `Another program changed ${file.path} meanwhile. Its version is kept as ${displaced}.`);
  } catch (cause) {
    const message = `The new state could not be written to ${file.path}: ${messageOf(cause)}.`;
    throw new StackstepError("storage-failed", `${message} ${await rescue(text, terminal)}`, { cause });
  }
}

/** Holds the state's lock around `work`, having first saved what an interrupted run recorded. */
export async function withWritableState<T>(
  name: string,
  context: LockOptions & { readonly keys: Keys; readonly terminal: Terminal; readonly mayBeNew: boolean },
  work: (file: StateFile) => Promise<T>,
): Promise<T> {
  const { keys, terminal } = context;
  const path = await throughLinks(name);
  if (context.mayBeNew) await mkdir(dirname(path), { recursive: true });
  else if (!(await ifPresent(stat(dirname(path))))) throw new StackstepError("not-found", `${path} does not exist`);
  return withLock(path, context, async () => {
    const file = await readState(path, keys);
    if (!file.hasJournal) return work(file);
    await saveState(file, file.document, terminal);
    say(terminal, `An earlier run was interrupted. What it recorded is now in ${path}.`);
    return work(await readState(path, keys));
  });
}

/** A resource in the state may be given by its name, where only one has it. */
export function requireUrn(text: string, resources: readonly ResourceState[]): string {
  if (isUrn(text)) return text;
  const urns = [...new Set(resources.map(({ urn }) => urn).filter((urn) => isUrn(urn) && nameOf(urn) === text))];
  if (urns.length > 1)
    throw new UsageError([`Several resources are named ${text}. Give one URN:`, ...urns].join("\n  "));
  if (urns[0]) return urns[0];
  throw new StackstepError("not-found", `The state has no resource named ${text}. Any other needs its whole URN.`);
}
