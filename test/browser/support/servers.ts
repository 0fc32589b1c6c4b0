// Runs a server in a process of its own, until the test ends.
import { type SpawnOptionsWithoutStdio, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { expect, onTestFinished } from "vitest";
import { dist } from "./pages.ts";

/** Runs Node with these arguments, and resolves once it has printed a URL. */
export async function startServer(
  args: readonly string[],
  options: SpawnOptionsWithoutStdio,
  pattern = /http:\/\/\S+/,
) {
  const child = spawn(process.execPath, args, options);
  const exited = once(child, "exit");
  const stop = async () => {
    child.kill();
    await exited;
  };
  onTestFinished(stop);
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (printed += data));
  const wholeLines = () => stripVTControlCharacters(printed.slice(0, printed.lastIndexOf("\n") + 1));
  await expect.poll(wholeLines).toMatch(pattern);
  return { url: pattern.exec(wholeLines())?.[0] as string, stop };
}

/** `stackstep <args>`, as built. */
export const startCommand = (args: readonly string[], env = {}, pattern?: RegExp) =>
  startServer([join(dist, "cli.js"), ...args], { env: { ...process.env, ...env } }, pattern);
