// The stack in a state file, behind the backend port.
import type { StackRef } from "../../api/stack.ts";
import { alreadyExists, labelOf, noKey, stackGone } from "../../backend/errors.ts";
import type { Mode, Settings, StackInfo, StoredStack, StoredState, Update, UpdateStart } from "../../backend/port.ts";
import { openDeployment, saltOf } from "../../formats/deployment-secrets.ts";
import { cached } from "../../model/cached.ts";
import { StackstepError } from "../../model/errors.ts";
import { isEmpty } from "../../model/resource.ts";
import { deepEqual } from "../../model/values.ts";
import { hasOpenSecrets, hasSealedSecrets } from "../../secrets/crypter.ts";
import { stackOf } from "../../state/edits.ts";
import { cloudFile, cloudPath } from "./cloud-file.ts";
import { type FileContent, revisionOf, saltIn } from "./file.ts";
import { readHistory, readUpdate, stateAfter, withHistory } from "./history.ts";
import { runningOn } from "./lock.ts";
import { changeKey, finishChangeOfKey } from "./new-key.ts";
import type { Entry, Session } from "./session.ts";
import { fileUpdate } from "./update.ts";

const madeByRealProviders = ({ document }: FileContent) => !document.simulated && !isEmpty(document.snapshot);

/** The name is that in the state's URNs. Only an empty state leaves it to the side record. */
export async function entryOf({ side, unlock }: Session, { document }: FileContent): Promise<Entry | undefined> {
  const stored = await side.get<Entry>("stack", unlock);
  const name = stackOf(document.snapshot);
  return name ? { mode: document.simulated ? "simulated" : "real", tags: {}, ...stored, ...name } : stored;
}

export async function infoOf({ file }: Session, entry: Entry, content: FileContent): Promise<StackInfo> {
  const { snapshot, secretsProvider, carried } = content.document;
  const { time } = (carried?.deployment?.manifest ?? {}) as { time?: string };
  return {
    ...entry,
    id: file.path,
    resources: snapshot.resources.length,
    pending: snapshot.pending.length,
    revision: revisionOf(content.digest, content.journal?.length),
    hasPassphrase: saltOf(secretsProvider) !== undefined,
    previewOnly: entry.mode === "simulated" && madeByRealProviders(content),
    updated: time,
    running: await runningOn(file.path),
    outdated: false,
  };
}

export function storedStack(session: Session, ref: StackRef, mode: Mode): StoredStack {
  const { file, side, unlock, secrets, warn } = session;
  const read = () => file.read(unlock);
  const hasPassphrase = () => session.passphrase !== undefined;
  const states = new WeakMap<FileContent, Promise<StoredState>>();
  let warned = false;

  async function openState(content: FileContent): Promise<StoredState> {
    if (mode === "real" && content.document.simulated && !isEmpty(content.document.snapshot)) {
      const message = `${file.path} was made by the simulation, so real providers refuse it: its objects do not exist`;
      throw new StackstepError("wrong-mode", message);
    }
    const keys = { derive: (_: string, salt: string | undefined) => unlock(salt, file.path) };
    const { snapshot, secretsProvider, carried } =
      secrets === "untouched" ? content.document : await openDeployment(content.document, "", keys, file.path);
    return {
      snapshot,
      carried: { secretsProvider, rest: carried },
      previewOnly: mode === "simulated" && madeByRealProviders(content),
      sealed: secrets === "untouched" && hasSealedSecrets(snapshot),
      revision: revisionOf(content.digest, content.journal?.length),
    };
  }

  const stateIn = (content: FileContent) => cached(states, content, () => openState(content));

  async function current(): Promise<{ entry: Entry; content: FileContent }> {
    const content = await read();
    const entry = await entryOf(session, content);
    if (entry ? labelOf(entry) !== labelOf(ref) : !content.exists) throw stackGone(ref);
    // Another caller may have changed the passphrase.
    const salt = saltOf(content.document.secretsProvider);
    if (salt && session.user === "host" && hasPassphrase()) await unlock(salt, file.path);
    return { entry: { tags: {}, ...entry, project: ref.project, stack: ref.stack, mode }, content };
  }

  const settings = async () => (await side.get<Settings>("settings", unlock)) ?? { config: {} };

  /** Pulumi expects a stack's state and its config file to share one salt. */
  async function ownKey() {
    if (!hasPassphrase() && mode === "real") throw noKey();
    if (!hasPassphrase() && !warned) warn("No passphrase is set, so secrets are stored under the empty passphrase.");
    warned = true;
    const salt = await saltIn(file);
    if (salt) return unlock(salt, file.path);
    const shared = unlock((await settings()).configFile?.salt, "the stack's config");
    // A host may have imported the config under another passphrase than the stack's.
    return session.user === "host" ? shared.catch(() => unlock(undefined, file.path)) : shared;
  }

  /** The key to write with. A real stack with no passphrase has none. */
  const writeKey = async () =>
    secrets === "sealed" && (hasPassphrase() || mode === "simulated") ? ownKey() : undefined;

  /** A connection may hold a token, and is given again with each `selectStack`, so it is left out. */
  async function changeSettings(change: (settings: Settings) => Settings): Promise<void> {
    const old = await settings();
    const { connection: _, ...next } = change(old);
    if (deepEqual(next, old)) return;
    const key = session.user === "host" ? await writeKey() : undefined;
    if (!key && session.user === "host" && hasOpenSecrets(next)) throw noKey();
    await side.set("settings", next, key);
  }

  async function begin(start: UpdateStart): Promise<Update> {
    let base = await read();
    if (base.journal && secrets !== "unwritten") {
      await file.save(base, base.document);
      warn(`An earlier run was interrupted. What it recorded is now in ${file.path}.`);
      base = await read();
    }
    const [before, key] = [await stateIn(base), await writeKey()];
    if (!key && secrets === "sealed" && !start.replacing && hasOpenSecrets(before)) throw noKey();
    if (key) await finishChangeOfKey(session, key);
    const plain = fileUpdate(session, { ref, mode, base, before, key });
    const update: Update = {
      ...plain,
      finish: (end) =>
        end.passphrase === undefined ? plain.finish(end) : changeKey(session, end.passphrase, () => plain.finish(end)),
    };
    return keepingName(session.user === "host" ? await withHistory(session, update, start, key, load) : update);
  }

  /** The side records follow the stack's name, which they must know once the state is empty. */
  const keepingName = (update: Update): Update => ({
    ...update,
    async finish(end) {
      const { to = ref, settings: rename = (same: Settings) => same } = end.rename ?? {};
      if (end.rename && labelOf(to) === labelOf(ref)) throw alreadyExists(to);
      rename(await settings());
      await update.finish(end);
      await side.inTurn(async () => {
        const stored = await side.get<Entry>("stack", unlock);
        const entry: Entry = { tags: {}, ...stored, project: to.project, stack: to.stack, mode: stored?.mode ?? mode };
        if (!deepEqual(entry, stored)) await side.set("stack", entry);
        await changeSettings(rename);
      });
    },
  });

  const load = async () => stateIn(await read());

  return {
    id: file.path,
    mode,
    confirm: async () => void (await current()),
    async info() {
      const { entry, content } = await current();
      return infoOf(session, entry, content);
    },
    ownKey,

    load: (version) => (version === undefined ? load() : stateAfter(session, version)),
    lock: session.lock,
    begin,

    settings,
    changeSettings: (change) =>
      side.inTurn(async () => {
        // A command's stack cannot be renamed under it, and it must not read the state again for each config key.
        if (session.user === "host") await current();
        await changeSettings(change);
      }),
    changeTags: (change) =>
      side.inTurn(async () => {
        const { entry } = await current();
        await side.set("stack", { ...entry, tags: change(entry.tags) });
      }),

    history: () => readHistory(session),
    update: async (version) => (await readUpdate(session, version)).update,
    watch: () => Promise.reject(new StackstepError("unsupported", "The runs on a state file cannot be watched")),

    // A real state's objects are not in the simulation's file, whatever that holds.
    cloud: () =>
      cloudFile(
        async () => (!file.path || madeByRealProviders(await read()) ? undefined : cloudPath(file.path)),
        unlock,
        writeKey,
      ),
  };
}
