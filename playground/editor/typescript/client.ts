// The page's end of the language service. One worker serves every editor, from the first question on.
import { type Remote, wrap } from "comlink";
import { sandboxUrl } from "../../site.ts";
import type { Service } from "./service.ts";
import type { Start } from "./worker.ts";

let started: Promise<Remote<Service>> | undefined;

async function start(): Promise<Remote<Service>> {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  const failed = new Promise<never>((_, reject) =>
    worker.addEventListener("error", () => reject(new Error("its worker did not start"))),
  );
  try {
    return await Promise.race([wrap<Start>(worker)(sandboxUrl()), failed]);
  } catch (cause) {
    worker.terminate();
    started = undefined;
    throw new Error(`TypeScript could not be loaded: ${(cause as Error).message}`, { cause });
  }
}

export function languageService(): Promise<Remote<Service>> {
  started ??= start();
  return started;
}
