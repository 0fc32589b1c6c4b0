// The backend port on one state file, in the form of `pulumi stack export` or of a file backend's checkpoint.
import { rm, stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { StackRef } from "../../api/stack.ts";
import { labelOf, noSuchStack, requireMode } from "../../backend/errors.ts";
import { defineBackend, type StackBackend } from "../../backend/handle.ts";
import type { Backend, BackendContext, StackLock } from "../../backend/port.ts";
import { saltOf } from "../../formats/deployment-secrets.ts";
import { hasCode, StackstepError } from "../../model/errors.ts";
import { own } from "../../model/values.ts";
import { ifPresent, throughLinks } from "../disk/files.ts";
import { cloudPath } from "./cloud-file.ts";
import { fileInMemory, fileOnDisk, journalPath } from "./file.ts";
import { lockFile } from "./lock.ts";
import { formerKeyPath, unlockFor } from "./new-key.ts";
import type { Entry, Session } from "./session.ts";
import { recordsInFolder, recordsInMemory, sideFolder } from "./side-records.ts";
import { entryOf, infoOf, storedStack } from "./stored-stack.ts";

export interface StateFileOptions {
  /** Hears of what deserves a look and is no failure, such as an interrupted run. `process.emitWarning` if absent. */
  readonly onWarning?: ((message: string) => void) | undefined;
  /** The states that answer stack references, by name. `dev` and `shop/dev` both answer `org/shop/dev`. */
  readonly references?: Readonly<Record<string, string>> | undefined;
}

/** A command that ends with its one operation stores only the state: its config comes from its flags each time. */
export interface CommandOptions extends StateFileOptions {
  readonly passphrase: string | undefined;
  /** The lock, held for the whole command. With none, changes are made in memory only. */
  readonly lock?: StackLock | undefined;
  /** Leaves secrets as they are in the file, so that only a journal needs the passphrase. */
  readonly keepSealed?: boolean | undefined;
}

export async function requireState(path: string): Promise<void> {
  const [state, journal] = await Promise.all([path, journalPath(path)].map((each) => ifPresent(stat(each))));
  if (state?.size || journal) return;
  throw state
    ? new StackstepError("invalid-file", `${path} is empty`)
    : new StackstepError("not-found", `There is no state in ${path}`);
}

type Setup = Omit<Session, "unlock" | "keys" | "passphrase">;

function setupForCommand(
  path: string | undefined,
  warn: Session["warn"],
  { lock, keepSealed }: Omit<CommandOptions, "passphrase">,
): Setup {
  const onDisk = path === undefined ? undefined : fileOnDisk(path, warn);
  return {
    file: onDisk && lock ? onDisk : fileInMemory(onDisk),
    side: recordsInMemory(),
    lock: async (kind) => ({ running: { kind, since: new Date().toISOString() }, release: async () => {} }),
    secrets: keepSealed ? "untouched" : lock ? "sealed" : "unwritten",
    user: "command",
    historyLimit: 0,
    warn,
  };
}

function backendOn(
  setup: Setup,
  { keys }: BackendContext,
  { references = {}, passphrase: given, lock }: Partial<CommandOptions>,
): Backend {
  const { file, side, warn } = setup;
  let lastPassphrase = given;
  function sessionWith(passphrase = given, base = setup): Session {
    const session = { ...base, keys, passphrase };
    return Object.assign(session, { unlock: unlockFor(session) });
  }

  /** Fails here, and not at the first use, if the state cannot be read or its secrets cannot be opened. */
  async function opened(session: Session, ref: StackRef, mode: Entry["mode"]) {
    const stack = storedStack(session, { project: ref.project, stack: ref.stack }, mode);
    await stack.load();
    // A command needs its passphrase only for what it opens, but a host's config and history are under it too.
    if (session.user === "host" && session.passphrase !== undefined) await stack.ownKey();
    return stack;
  }

  async function describe() {
    const session = sessionWith(lastPassphrase);
    const content = await file.read(session.unlock).catch(async (error) => {
      const lacksKey = hasCode(error, "passphrase-required") || hasCode(error, "wrong-passphrase");
      const base = lacksKey && (await file.readBase());
      if (base && (await entryOf(session, base))) return { ...base, outdated: true };
      throw error;
    });
    const entry = await entryOf(session, content);
    return entry && { ...(await infoOf(session, entry, content)), outdated: "outdated" in content };
  }

  return {
    async list(project) {
      const info = await describe();
      return info && info.project === (project ?? info.project) ? [info] : [];
    },
    async create(ref, { mode, passphrase }) {
      const session = sessionWith(passphrase);
      const taken = await side.inTurn(async () => {
        const held = await entryOf(session, await file.read(session.unlock));
        if (!held) await side.set("stack", { project: ref.project, stack: ref.stack, mode, tags: {} } satisfies Entry);
        return held && labelOf(held);
      });
      if (taken === labelOf(ref)) return undefined;
      if (taken)
        throw new StackstepError("conflict", `${file.path} is the state of ${taken}, and not of ${labelOf(ref)}`);
      lastPassphrase = passphrase ?? given;
      return opened(session, ref, mode);
    },
    async open(ref, { mode, passphrase, again }) {
      const session = sessionWith(passphrase ?? (again ? lastPassphrase : given));
      const content = await file.read(session.unlock);
      const entry = await entryOf(session, content);
      if (!entry || labelOf(entry) !== labelOf(ref)) return undefined;
      // A stack's mode is fixed when it is made here. A file from elsewhere is judged by its content as it is loaded.
      const fixed = await side.get<Entry>("stack", session.unlock);
      if (fixed) requireMode(ref, fixed.mode, mode);
      // A change needs the key, which is derived on another thread while the state is checked. `begin` reports any fault.
      const salt = saltOf(content.document.secretsProvider);
      if (salt && lock && session.secrets === "sealed" && session.passphrase !== undefined)
        session.unlock(salt, file.path).catch(() => {});
      const stack = await opened(session, ref, mode ?? entry.mode);
      if (again) return stack;
      lastPassphrase = passphrase ?? given;
      for (const warning of content.document.warnings) warn(warning);
      if (content.journal && !lock)
        warn(`A run on ${file.path} is under way or was interrupted. Its journal is included.`);
      return stack;
    },
    async refer(name, from, { passphrase }) {
      const parts = name.split("/");
      const named = parts.map((_, i) => parts.slice(i).join("/")).find((each) => own(references, each));
      if (named === undefined) return undefined;
      const path = await throughLinks(references[named] as string);
      await requireState(path);
      const session = sessionWith(passphrase, setupForCommand(path, warn, {}));
      const entry = await entryOf(session, await session.file.read(session.unlock));
      return opened(session, entry ?? from, entry?.mode ?? "real");
    },
    async remove(ref, check) {
      const { release } = await setup.lock("edit", {});
      try {
        const info = await describe();
        if (!info || labelOf(info) !== labelOf(ref)) throw noSuchStack(ref);
        await check?.(info);
        for (const path of [journalPath(file.path), file.path, cloudPath(file.path), formerKeyPath(file.path)])
          await rm(path, { force: true });
        await rm(sideFolder(file.path), { force: true, recursive: true });
        return info.id;
      } finally {
        await release();
      }
    },
    async close() {
      lastPassphrase = undefined;
    },
  };
}

/** Keeps one stack in the file at `path`, as the command line does, with its config and history in a folder beside it. */
export async function stateFile(path: string, options: StateFileOptions = {}): Promise<StackBackend> {
  if (typeof path !== "string" || !path) throw new StackstepError("invalid-argument", "A state file needs a path");
  const { onWarning: warn = (message: string) => process.emitWarning(message) } = options;
  const real = resolve(await throughLinks(path));
  return defineBackend((context) => {
    const setup: Setup = {
      file: fileOnDisk(real, warn),
      side: recordsInFolder(sideFolder(real)),
      lock: (kind, waiting) => lockFile(real, kind, waiting),
      secrets: "sealed",
      user: "host",
      historyLimit: context.historyLimit,
      warn,
    };
    return backendOn(setup, context, { references: options.references });
  });
}

/** With no `path`, the stack starts from nothing. */
export const stateFileForCommand = (path: string | undefined, options: CommandOptions): StackBackend =>
  defineBackend((context) =>
    backendOn(setupForCommand(path, options.onWarning ?? (() => {}), options), context, options),
  );
