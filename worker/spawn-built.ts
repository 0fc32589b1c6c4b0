// Starts the worker that the package ships ready built. scripts/build/worker.ts says why it is made of plain scripts.

/** Written by the build, as `new URL("./…", import.meta.url)` for each script so that a host's bundler copies it. */
declare const WORKER_SCRIPTS: readonly URL[];

export function spawnWorker(): Worker {
  const scripts = WORKER_SCRIPTS.map((url) => url.href);
  const main = scripts[0] as string;
  // A worker's own script must be of the page's origin, but may load others from anywhere.
  const foreign = new URL(main).origin !== location.origin;
  const url = foreign
    ? URL.createObjectURL(new Blob([`importScripts(${JSON.stringify(main)})`], { type: "text/javascript" }))
    : main;
  const worker = new Worker(url, { name: "stackstep" });
  if (foreign) worker.addEventListener("message", () => URL.revokeObjectURL(url), { once: true });
  worker.postMessage(scripts);
  return worker;
}
