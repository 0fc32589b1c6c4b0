// What the two commands that run a server have in common.

import { readFileSync } from "node:fs";
import { messageOf, StackstepError } from "../../model/errors.ts";
import type { RunningServer } from "../gateway/listen.ts";
import { onInterrupt } from "../signals.ts";

export function numberFlag(flag: string, text: string | undefined, min: number, max: number): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new StackstepError("invalid-argument", `--${flag} takes a whole number from ${min} to ${max}, not "${text}"`);
}

export function readGivenFile(path: string): Uint8Array {
  try {
    return readFileSync(path);
  } catch (cause) {
    throw new StackstepError("not-found", `Cannot read ${path}: ${(cause as NodeJS.ErrnoException).code}`, { cause });
  }
}

/** The first signal closes the server gently, and a second one exits at once. */
export async function runUntilSignalled(server: RunningServer, waitingFor?: string): Promise<void> {
  let stopListening!: () => void;
  await new Promise<void>((resolve) => {
    stopListening = onInterrupt(resolve);
  });
  const notice = setTimeout(() => waitingFor && console.error(waitingFor), 500);
  await server.close();
  clearTimeout(notice);
  stopListening();
}

/** Gives the exit status. */
export async function reportingErrors(command: string, run: () => Promise<void>): Promise<number> {
  try {
    await run();
    return 0;
  } catch (error) {
    const misuse = String((error as NodeJS.ErrnoException).code).startsWith("ERR_PARSE_ARGS");
    console.error(`error: ${messageOf(error)}${misuse ? `\nSee: stackstep ${command} --help` : ""}`);
    return misuse ? 2 : 1;
  }
}
