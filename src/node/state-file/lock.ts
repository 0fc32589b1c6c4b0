// One writer for a state. Each would-be writer puts down a file of its own and then looks for others', so two can
// never both go ahead, and a dead writer's file can be removed with no race.
import { randomUUID } from "node:crypto";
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

interface Holder {
  readonly version: 1;
  /** A command of the command line, or an `UpdateKind`. */
  readonly command: string;
  readonly pid: number;
  readonly host: string;
  readonly since: string;
}

const CLAIM = /^\.[0-9a-f-]{36}\.lock$/;
/** Two that start together both step back, so each tries a few times. */
const ATTEMPTS = 4;
const CLOCK_SLACK_MS = 60_000;
const ownClaims = new Set<string>();

async function isAlive({ pid, host, since }: Holder, file: string): Promise<boolean> {
  if (host !== hostname()) return true;
  // Process IDs are used again after a restart of the machine, and in each new container.
  if (Date.parse(since) < Date.now() - uptime() * 1000 - CLOCK_SLACK_MS) return false;
  if (pid === process.pid) return ownClaims.has(basename(file));
  // In a container with no init process, a killed process stays listed as a zombie.
  if (/\) Z [^)]*$/.test(await readFile(`/proc/${pid}/stat`, "utf8").catch(() => ""))) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== "ESRCH";
  }
}

/** The claim of a live writer, but for `own`. A would-be writer also removes the claims of dead ones. */
async function findClaim(path: string, own?: string): Promise<(Holder & { file: string }) | undefined> {
  const name = basename(path);
  for (const entry of (await ifPresent(readdir(dirname(path)))) ?? []) {
    const file = join(dirname(path), entry);
    if (!entry.startsWith(name) || !CLAIM.test(entry.slice(name.length)) || entry === basename(own ?? "")) continue;
    // A claim appears whole, so one that does not parse was cut short by a loss of power.
    const holder = parseJson((await ifPresent(readFile(file, "utf8"))) ?? "") as Holder | undefined;
    if (holder && (await isAlive(holder, file))) return { ...holder, file };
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
    async function release(): Promise<void> {
      await rm(file, { force: true });
      ownClaims.delete(basename(file));
    }
    async function claim() {
      ownClaims.add(basename(file));
      await writeFile(`${file}.tmp`, JSON.stringify(holder));
      await rename(`${file}.tmp`, file);
      return findClaim(path, file);
    }
    const rival = await claim().catch((error) => release().then(() => Promise.reject(error)));
    if (!rival) return { running: runningOf(holder), release };
    await release();
    if (wait && signal?.aborted) throw waitCancelled();
    if (!wait && attempt >= ATTEMPTS) {
      throw new StackstepError(
        "locked",
        `${path} is locked: \`${rival.command}\` has been running since ${rival.since} (process ${rival.pid} on ` +
          `${rival.host}). If that process is gone, remove ${rival.file}`,
      );
    }
    await sleep(Math.random() * (attempt < ATTEMPTS ? 100 : 500));
  }
}
