// The page's side of a run: the monitor of that run, and limits on how much of it a program may use.
import type { ReadRequest, Registration } from "../../src/model/goal.ts";
import type { Diagnostic, ResourceSource } from "../../src/model/source.ts";
import type { Monitor } from "../../src/ports/program.ts";
import { assetsOf } from "../../src/program/nodejs/assets.ts";
import { serveBytes } from "../../src/rpc/monitor/bytes.ts";
import { outputLogger, routeEngine } from "../../src/rpc/monitor/engine-service.ts";
import { type MonitorService, routeMonitor } from "../../src/rpc/monitor/service.ts";
import { membersOf } from "../../worker/calls/members.ts";
import { frequent } from "../../worker/calls/peer.ts";
import { type Inside, MAX_MESSAGES, type Outside, type Problem, type RunSettings } from "../protocol.ts";
import { everySecond } from "./frame.ts";
import { type placesIn, shortened } from "./places.ts";
import { servicesFor } from "./services.ts";
import type { Site } from "./site.ts";

const CALLS_PER_RESOURCE = 10;
const MIN_CALLS = 10_000;
/** The page decodes a call in one task. */
const MAX_CALL_MEGABYTES = 16;
/** The inside names what the program waits for, so it gets this much time to say so first. */
const GRACE_SECONDS = 10;

export interface Link {
  readonly inside: Inside;
  readonly site: Site;
  readonly settings: RunSettings;
  readonly places: ReturnType<typeof placesIn>;
  log(diagnostic: Diagnostic): void;
  stop(problem: Problem): void;
}

export function serveProgram(monitor: Monitor, link: Link) {
  const { inside, settings, places } = link;
  const count = { calls: 0, resources: 0, messages: 0, errors: 0, open: 0, callbacks: 0, quietSeconds: 0 };
  const maxCalls = Math.max(MIN_CALLS, CALLS_PER_RESOURCE * settings.resources);
  const exceeded = (message: string) => link.stop({ severity: "error", code: "limit-exceeded", message });

  function log(diagnostic: Diagnostic): void {
    if (++count.messages === MAX_MESSAGES) {
      link.log({ severity: "warning", message: `The program has logged ${MAX_MESSAGES} messages; no more are shown` });
    }
    // An error fails the run, so the first is never left out.
    const isFirstError = diagnostic.severity === "error" && count.errors++ === 0;
    if (count.messages >= MAX_MESSAGES && !isFirstError) return;
    link.log({ ...diagnostic, message: shortened(diagnostic.message) });
  }

  async function counted<T>(kind: "open" | "callbacks", work: () => Promise<T>): Promise<T> {
    count[kind]++;
    try {
      return await work();
    } finally {
      count[kind]--;
      count.quietSeconds = 0;
    }
  }

  const end = everySecond(() => {
    if (count.open > 0 && count.callbacks === 0) count.quietSeconds = 0;
    else if (++count.quietSeconds > settings.waitSeconds + GRACE_SECONDS) {
      exceeded(`The program has waited for more than ${settings.waitSeconds} seconds, and may never end`);
    }
  });

  const sources = new Map<string, ResourceSource>();
  const keyOf = ({ type, name, parent }: Partial<ReadRequest>) => JSON.stringify([type, name, parent || ""]);
  function located<T extends Registration | ReadRequest>(request: T): T {
    // The stack's own resource is not one of the program's.
    if (count.resources++ <= settings.resources) return { ...request, source: sources.get(keyOf(request)) };
    exceeded(`The program declares more than the limit of ${settings.resources} resources`);
    throw new Error("The program was stopped");
  }

  const locating: Monitor = {
    ...membersOf(monitor),
    registerResource: (request) => monitor.registerResource(located(request)),
    readResource: (request) => monitor.readResource(located(request)),
  };
  let service: MonitorService | undefined;
  const serve = serveBytes((router) => {
    routeEngine(router, log);
    service = routeMonitor(router, locating, {
      takesSkips: true,
      hashAssets: assetsOf(inside, settings.simulated, log),
      invokeCallback: (_, token, request) => counted("callbacks", () => inside.invokeCallback(token, request)),
    });
  });
  const packsFor = servicesFor(link.site);

  const call: Outside["call"] = async (path, bytes, place) => {
    if (++count.calls > maxCalls) exceeded(`The program made more than the limit of ${maxCalls} calls to the engine`);
    if (!(bytes instanceof Uint8Array) || bytes.length > MAX_CALL_MEGABYTES * 1024 * 1024) {
      const message = `A resource or a call has more than the limit of ${MAX_CALL_MEGABYTES} MB of inputs`;
      link.stop({ severity: "error", code: "limit-exceeded", message, place });
      throw new Error(message);
    }
    if (path === "/pulumirpc.Engine/Log") return serve(path, bytes);
    return counted("open", async () => {
      let type: string | undefined;
      const outcome = await serve(path, bytes, (request: Partial<ReadRequest>) => {
        const range = places.rangeOf(place);
        if (range) sources.set(keyOf(request), { range });
        type = request.type;
      });
      return "response" in outcome ? { ...outcome, packs: await packsFor(outcome.response, type) } : outcome;
    });
  };

  const print = outputLogger("program", log);
  const outside: Outside = {
    call: frequent("batched", call),
    print: frequent("listener", (line, stream) => print(String(line), stream)),
    report: frequent("listener", (problem) => log(places.diagnosticOf(problem))),
  };
  return { outside, end, hooksEnded: async () => service?.hooksEnded() };
}
