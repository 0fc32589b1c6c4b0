// What the benchmark does on the page, through the public API. Times are what a caller waits for.
import { openEngine, workerProgram } from "stackstep";
import { PROJECT, STACK } from "../../conformance/scripted/program.ts";
import { PARALLEL, workload } from "../workloads.ts";

let worker: Worker;
let engine: Awaited<ReturnType<typeof openEngine>>;
let stack: Awaited<ReturnType<typeof engine.selectStack>>;
let longest = 0;
new PerformanceObserver((list) => {
  for (const { duration } of list.getEntries()) longest = Math.max(longest, duration);
}).observe({ type: "longtask" });

function command(name, argument) {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage({ command: name, argument }, [port2]);
  return new Promise((resolve) => {
    port1.onmessage = ({ data }) => resolve(data);
  });
}

const bench = {
  command,

  /** From starting the worker to having the stack's outputs, which needs its whole state. */
  async open({ namespace, gateway, backend }) {
    const start = performance.now();
    worker = gateway
      ? new Worker(new URL("./worker.ts", import.meta.url), { type: "module", name: "remote" })
      : new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    engine = await openEngine({ namespace, worker, backend });
    stack = await engine.selectStack({
      project: PROJECT,
      stack: backend ? namespace : STACK,
      passphrase: backend && "correct horse",
      mode: "real",
      connection: gateway && { gateway },
    });
    await stack.outputs();
    return { ms: performance.now() - start, resources: (await stack.info()).resources };
  },

  async run({ op, options, onPage, unheard, ...spec }) {
    await command("prepare", spec);
    await new Promise((resolve) => setTimeout(resolve));
    longest = 0;
    let events = 0;
    const program =
      op === "up" || op === "preview" ? { program: onPage ? workload(spec) : workerProgram("bench") } : {};
    const start = performance.now();
    const { counts } = await stack[op]({
      ...program,
      ...options,
      parallel: PARALLEL,
      onEvent: unheard ? undefined : () => events++,
    });
    const ms = performance.now() - start;
    const written = await command("written");
    return { ms, counts, events, longestTask: longest, ...written };
  },

  exportedBytes: async () => JSON.stringify(JSON.parse(await stack.export())).length,

  storedBytes: () =>
    new Promise((resolve) => {
      indexedDB.open("stackstep").onsuccess = ({ target: { result: database } }) => {
        database.transaction("records").objectStore("records").getAll().onsuccess = ({
          target: { result: records },
        }) => {
          database.close();
          resolve(records.reduce((sum, record) => sum + (record?.data?.byteLength ?? 0), 0));
        };
      };
    }),

  async close({ wipe }) {
    await (wipe ? engine.wipe() : engine.close());
    worker.terminate();
  },
};
Object.assign(window, { bench });
