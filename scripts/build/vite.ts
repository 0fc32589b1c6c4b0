import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const PATIENCE_MS = 8 * 60_000;

/** Runs `vite build` with this repository's config. Vite allows one build of a page at a time, so it waits its turn. */
export async function viteBuild(...args: string[]): Promise<void> {
  const command = ["node_modules/vite/bin/vite.js", "build", ...args, "--config", "vite.config.ts"];
  const options = {
    cwd: fileURLToPath(new URL("../..", import.meta.url)),
    env: { ...process.env, NODE_ENV: "production" },
  };
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(5000)) {
    try {
      await promisify(execFile)(process.execPath, command, options);
      return;
    } catch (error) {
      if (!String(error).includes("Found another Vite build process") || Date.now() > deadline) throw error;
    }
  }
}
