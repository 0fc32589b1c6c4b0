// One child process: its output as lines, its last words, and its end.
import { spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { messageOf } from "../../model/errors.ts";

export interface Command {
  readonly file: string;
  readonly args: readonly string[];
}

export interface Exit {
  readonly status: number | null;
  /** Such as "exited with status 1". */
  readonly how: string;
}

export interface Child {
  /** Resolves once the process is gone and its output is read. */
  readonly exited: Promise<Exit>;
  /** Its last lines on stderr, ready to follow a sentence. */
  lastWords(): string;
  /** Ends it and whatever it started. */
  stop(): Promise<void>;
}

const MAX_LINE = 16 * 1024;
const LAST_LINES = 20;
const GRACE_MS = 2000;

function eachLine(stream: Readable, onLine: (line: string) => void): void {
  let partial = "";
  const emit = (line: string) => onLine(stripVTControlCharacters(line.slice(0, MAX_LINE)).replace(/\r$/, ""));
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = (partial + chunk).split("\n");
    partial = (lines.pop() as string).slice(0, MAX_LINE);
    for (const line of lines) emit(line);
  });
  stream.on("close", () => partial && emit(partial));
}

/** The process IDs of the children that run. Each leads a group, but on Windows. */
const children = new Set<number>();
const watchers = new Set<(pids: readonly number[]) => void>();

/** Tells of the children that run, before a new one is sent any call. Returns the function that stops it. */
export function watchChildren(watcher: (pids: readonly number[]) => void): () => void {
  watchers.add(watcher);
  if (children.size > 0) watcher([...children]);
  return () => void watchers.delete(watcher);
}

/**
 * Kills the group once this process is gone, however it ended: the system then closes the pipe that the guard reads.
 * On Windows, Node has the system do that. Returns the function that ends the guard.
 */
function guardGroup(pid: number): () => void {
  const script = `trap '' INT TERM HUP; read _; kill -s KILL -- "-$0"`;
  const guard = spawn("/bin/sh", ["-c", script, String(pid)], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    env: {},
  });
  // With no shell, the group is still killed on any exit that this process sees coming.
  guard.on("error", () => {});
  return () => void guard.kill("SIGKILL");
}

const killers = new Set<() => void>();
const killAll = () => {
  for (const kill of killers) kill();
};

export function startChild(
  { file, args }: Command,
  options: { readonly cwd: string; readonly env: NodeJS.ProcessEnv },
  onLine: (line: string, stream: "stdout" | "stderr") => void,
): Child {
  // In a group of its own, Ctrl-C in the terminal does not reach it in the middle of a change.
  const grouped = process.platform !== "win32";
  const child = spawn(file, args, {
    ...options,
    stdio: ["ignore", "pipe", "pipe"],
    detached: grouped,
    windowsHide: true,
  });
  let running = child.pid !== undefined;

  function signal(name: NodeJS.Signals): void {
    try {
      if (running) process.kill(grouped ? -(child.pid as number) : (child.pid as number), name);
    } catch {
      // It is gone already.
    }
  }
  const kill = () => signal("SIGKILL");
  if (killers.size === 0) process.on("exit", killAll);
  killers.add(kill);
  const dismissGuard = grouped && running ? guardGroup(child.pid as number) : undefined;
  if (running) children.add(child.pid as number);
  for (const watcher of watchers) watcher([...children]);

  const tail: string[] = [];
  eachLine(child.stdout, (line) => onLine(line, "stdout"));
  eachLine(child.stderr, (line) => {
    if (line.trim() && tail.push(line) > LAST_LINES) tail.shift();
    onLine(line, "stderr");
  });

  const exited = new Promise<Exit>((resolve) => {
    child.on("error", (error) => resolve({ status: null, how: `could not be started (${messageOf(error)})` }));
    child.on("exit", () => {
      if (grouped) kill();
      running = false;
      dismissGuard?.();
      children.delete(child.pid as number);
      // Something that left the group may still hold the pipes.
      setTimeout(() => [child.stdout, child.stderr].map((stream) => stream.destroy()), GRACE_MS).unref();
    });
    child.on("close", (status, by) =>
      resolve({ status, how: by ? `was ended by ${by}` : `exited with status ${status}` }),
    );
  }).finally(() => {
    killers.delete(kill);
    if (killers.size === 0) process.off("exit", killAll);
  });

  return {
    exited,
    lastWords: () => (tail.length > 0 ? ` Its last lines on stderr:\n${tail.join("\n")}` : ""),
    async stop() {
      signal("SIGTERM");
      const timer = setTimeout(kill, GRACE_MS);
      await exited;
      clearTimeout(timer);
    },
  };
}
