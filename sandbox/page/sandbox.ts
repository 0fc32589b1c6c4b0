// Runs a project's files as a program, in a sandbox that lasts for one run.
import { StackstepError } from "../../src/model/errors.ts";
import type { Diagnostic } from "../../src/model/source.ts";
import { PLACEHOLDERS_FEATURE, type Program, SIMULATED_FEATURE } from "../../src/ports/program.ts";
import { usagesIn } from "../../src/program/nodejs/reads/graph.ts";
import { withReads } from "../../src/program/nodejs/stand-ins.ts";
import { membersOf } from "../../worker/calls/members.ts";
import type { Download, FetchedPart, Inside, Problem, Sources, Supplier } from "../protocol.ts";
import { checkOptions, sourcesOf } from "./arguments.ts";
import { framesFrom } from "./frame.ts";
import type { Sandbox, SandboxOptions, TypeScriptProject } from "./options.ts";
import { serveProgram } from "./outside.ts";
import { placesIn } from "./places.ts";
import { openRegistry } from "./registry.ts";
import { siteAt } from "./site.ts";

/** Runs Pulumi's TypeScript and JavaScript programs. It fetches nothing until one runs. */
export function createSandbox(options: SandboxOptions): Sandbox {
  checkOptions(options);
  const { url, schemas, registry, limits = {} } = options;
  const site = siteAt(url);
  const downloads = registry && openRegistry(registry);
  const { busySeconds = 20, resources = 20_000 } = limits;
  const frames = framesFrom(site, busySeconds);

  /** Those of the last run that got as far as to ask for any. */
  let lastParts: FetchedPart[] = [];

  async function supplier(signal: AbortSignal | undefined): Promise<Supplier> {
    const parts: FetchedPart[] = [];
    const refusal: Download = { refusal: "this site allows no registry" };
    return {
      manifest: await site.manifest(),
      async fetchPart(name, part) {
        const blob = (await site.part(name, part)) as Blob;
        if (blob) parts.push({ name, part, blob });
        lastParts = parts;
        return blob;
      },
      fetchCompiler: site.compiler,
      download: downloads?.forOneRun(signal) ?? (async (wanted) => wanted.map(() => refusal)),
      getSchema: async (name, tokens) => schemas?.getSchema(name, tokens),
    };
  }

  /** Rejects with the reason if the sandbox is stopped first. */
  async function inSandbox<T>(
    sources: Sources,
    signal: AbortSignal | undefined,
    work: (inside: Inside, stop: (problem: Problem) => void) => Promise<T> | T,
  ): Promise<T> {
    if (typeof document === "undefined") {
      throw new StackstepError("unsupported", "A TypeScript program's sandbox needs a page in a browser");
    }
    let stopped: Diagnostic | undefined;
    const stop = (problem: Problem) => {
      stopped ??= placesIn(sources.files).diagnosticOf(problem);
      frame.close(stopped.message);
    };
    const abort = () => frame.close();
    const frame = Object.assign(frames.take(), { onStop: stop });
    signal?.addEventListener("abort", abort);
    try {
      if (signal?.aborted) abort();
      return await work(await frame.inside, stop);
    } catch (error) {
      throw stopped ? new StackstepError(stopped.code ?? "program-failed", stopped.message, stopped) : error;
    } finally {
      signal?.removeEventListener("abort", abort);
      frames.discard(frame, lastParts);
    }
  }

  function program(project: TypeScriptProject): Program {
    const sources = sourcesOf(project);
    const { env = {}, simulatedOnly, programInfo } = project;
    const program: Program = async (monitor, run, signal) => {
      const simulated = await monitor.supportsFeature(SIMULATED_FEATURE);
      if (simulatedOnly && !simulated) {
        throw new StackstepError("wrong-mode", "This program may run only on a simulated stack");
      }
      const waitSeconds = limits.waitSeconds ?? (run.preview ? 60 : 600);
      const placeholders = simulated && (await monitor.supportsFeature(PLACEHOLDERS_FEATURE));
      const settings = { run, simulated, placeholders, env, busySeconds, waitSeconds, resources };
      let reported = false;
      const log = (diagnostic: Diagnostic) => {
        reported ||= diagnostic.severity === "error";
        monitor.log(diagnostic);
      };
      // The steps that are running when the run stops may still need the program's hooks.
      const ending = new AbortController();
      let hooksEnded = async () => {};
      const onAbort = () => void hooksEnded().then(() => ending.abort());
      if (signal.aborted) ending.abort();
      signal.addEventListener("abort", onAbort, { once: true });
      const succeeded = await inSandbox(sources, ending.signal, async (inside, stop) => {
        await inside.prepare(sources, await supplier(signal));
        const places = placesIn(sources.files);
        const answers = simulated && withReads(monitor, usagesIn(await inside.reads()), placeholders);
        const served = serveProgram(
          { ...membersOf(monitor), ...answers },
          { inside, site, settings, places, log, stop },
        );
        ({ hooksEnded } = served);
        return inside.run(settings, served.outside).finally(served.end);
      });
      // A program ends with no error of its own when the engine has stopped it.
      if (succeeded !== true && !reported) throw new StackstepError("cancelled", "The program was stopped");
    };
    const projectFile = sources.files["Pulumi.yaml"] ?? sources.files["Pulumi.yml"] ?? sources.files["Pulumi.json"];
    return Object.assign(program, { projectFile }, programInfo && { programInfo });
  }

  return {
    program,
    async declarations(project, signal) {
      const sources = sourcesOf(project);
      return inSandbox(sources, signal, async (inside) => inside.declarations(sources, await supplier(signal)));
    },
  };
}
