/** Starts the worker from its source. The published package has `spawn-built.ts` in this file's place. */
export const spawnWorker = (): Worker =>
  new Worker(new URL("./main.ts", import.meta.url), { type: "module", name: "stackstep" });
