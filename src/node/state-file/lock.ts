// One writer for a state. Each would-be writer puts down a file of its own and then looks for others', so two can
// never both go ahead, and a dead writer's file can be removed with no race.
import { randomUUID } from "node:crypto";
import { renameSync, writeFileSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { hostname, uptime } from "node:os";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { UpdateKind } from "../../api/stack.ts";
import { waitCancelled } from "../../backend/errors.ts";
import type { LockOptions, Running, StackLock } from "../../backend/port.ts";
import { StackstepError } from "../../model/errors.ts";
import { parseJson } from "../../model/json.ts";
import { codeOf, ifPresent } from "../disk/files.ts";
import { watchChildren } from "../plugins/process.ts";

interface Holder {
  readonly version: 1;
  /** A command of the command line, or an `UpdateKind`. */
  readonly command: string;
  readonly pid: number;
  readonly host: string;
  readonly since: string;
  /** The process IDs of its plugins, whose calls can land for as long as they live. */
  readonly children?: readonly number[];
}

const CLAIM = /^\.[0-9a-f-]{36}\.lock$/;
/** Two that start together both step back, so each tries a few times. */
const ATTEMPTS = 4;
/** A dead writer's plugins are being killed, which is worth a longer wait. */
const ATTEMPTS_AFTER_A_KILL = 20;
const CLOCK_SLACK_MS = 60_000;
const ownClaims = new Set<string>();

/** A negative `target` is the group that the process leads. */
async function isRunning(target: number): Promise<boolean> {
  // In a container with no init process, a killed process stays listed as a zombie.
  if (/\) Z [^)]*$/.test(await readFile(`/proc/${Math.abs(target)}/stat`, "utf8").catch(() => ""))) return false;
  try {
    return process.kill(target, 0);
  } catch (error) {
    return codeOf(error) !== "ESRCH";
  }
}

/** The process that keeps a claim in force: its writer, or else a plugin that has outlived it. */
async function survivorOf({ pid, host, since, children }: Holder, file: string): Promise<number | undefined> {
  if (host !== hostname()) return pid;
  // Process IDs are used again after a restart of the machine, and in each new container.
  if (Date.parse(since) < Date.now() - uptime() * 1000 - CLOCK_SLACK_MS) return undefined;
  if (pid === process.pid) return ownClaims.has(basename(file)) ? pid : undefined;
  if (await isRunning(pid)) return pid;
  for (const child of Array.isArray(children) ? children : [])
    if (await isRunning(process.platform === "win32" ? child : -child)) return child;
  return undefined;
}

function noteChildren(file: string, holder: Holder, children: readonly number[]): void {
  try {
    writeFileSync(`${file}.tmp`, JSON.stringify({ ...holder, children }));
    renameSync(`${file}.tmp`, file);
  } catch {
    // On a full disk the plugins are still killed with their writer. Only the wait for that is lost.
  }
}

/** The claim of a live writer, but for `own`. A would-be writer also removes the claims of dead ones. */
async function findClaim(path: string, own?: string) {
  const name = basename(path);
  for (const entry of (await ifPresent(readdir(dirname(path)))) ?? []) {
    const file = join(dirname(path), entry);
    if (!entry.startsWith(name) || !CLAIM.test(entry.slice(name.length)) || entry === basename(own ?? "")) continue;
    // A claim appears whole, so one that does not parse was cut short by a loss of power.
    const holder = parseJson((await ifPresent(readFile(file, "utf8"))) ?? "") as Holder | undefined;
    const survivor = holder && (await survivorOf(holder, file));
    if (holder && survivor !== undefined) return { ...holder, file, survivor };
    if (own) await rm(file, { force: true });
  }
  return undefined;
}

const KINDS = new Map<string, UpdateKind>([
  ["up", "update"],
  ["state", "edit"],
]);
const runningOf = ({ command, since }: Holder): Running => ({
  kind: KINDS.get(command) ?? (command as UpdateKind),
  since,
});

export async function runningOn(path: string): Promise<Running | undefined> {
  const holder = await findClaim(path);
  return holder && runningOf(holder);
}

export async function lockFile(
  path: string,
  command: string,
  { wait, signal, makeFolder = true }: LockOptions & { readonly makeFolder?: boolean },
): Promise<StackLock> {
  if (makeFolder) await mkdir(dirname(path), { recursive: true });
  else if (!(await ifPresent(stat(dirname(path))))) throw new StackstepError("not-found", `${path} does not exist`);
  for (let attempt = 1; ; attempt++) {
    const file = `${path}.${randomUUID()}.lock`;
    const holder: Holder = { version: 1, command, pid: process.pid, host: hostname(), since: new Date().toISOString() };
    let unwatch: (() => void) | undefined;
    async function release(): Promise<void> {
      unwatch?.();
      await Promise.all([file, `${file}.tmp`].map((name) => rm(name, { force: true })));
      ownClaims.delete(basename(file));
    }
    async function claim() {
      ownClaims.add(basename(file));
      await writeFile(`${file}.tmp`, JSON.stringify(holder));
      await rename(`${file}.tmp`, file);
      return findClaim(path, file);
    }
    const rival = await claim().catch((error) => release().then(() => Promise.reject(error)));
    if (!rival) {
      unwatch = watchChildren((children) => noteChildren(file, holder, children));
      return { running: runningOf(holder), release };
    }
    await release();
    if (wait && signal?.aborted) throw waitCancelled();
    const killed = rival.survivor !== rival.pid;
    if (!wait && attempt >= (killed ? ATTEMPTS_AFTER_A_KILL : ATTEMPTS)) {
      const who = killed ? "was killed, and has left a plugin running" : `has been running since ${rival.since}`;
      throw new StackstepError(
        "locked",
        `${path} is locked: \`${rival.command}\` ${who} (process ${rival.survivor} on ${rival.host}). ` +
          `If that process is gone, remove ${rival.file}`,
      );
    }
    await sleep(Math.random() * (attempt < ATTEMPTS ? 100 : 500));
  }
}
