// What the two commands that run a server have in common.
import { once } from "node:events";
import { StackstepError } from "../../entries/common.ts";
import type { RunningServer } from "../../entries/gateway.ts";
import type { Terminal } from "./terminal.ts";

export function numberFlag(flag: string, text: string | undefined, min: number, max: number): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new StackstepError("invalid-argument", `--${flag} takes a whole number from ${min} to ${max}, not "${text}"`);
}

/** The first signal closes the server gently, and a second one exits at once. Resolves to the exit status. */
export const runUntilSignalled = (server: RunningServer, terminal: Terminal, onSlowClose = () => {}): Promise<number> =>
  terminal.interruptible(async (signal) => {
    await once(signal, "abort");
    const notice = setTimeout(onSlowClose, 500);
    await server.close();
    clearTimeout(notice);
    return 0;
  });
