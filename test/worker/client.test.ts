// The page's client against the worker's side, both in this process, over a real message channel.
import { type Engine, openEngine, type Program, RunError, StackstepError, workerProgram } from "stackstep";
import { createEngine, type Provider } from "stackstep/engine";
import { defineProgram } from "stackstep/program";
import { serveEngine } from "stackstep/worker";
import { expect, it, onTestFinished, vi } from "vitest";
import { nextTask } from "../../src/model/next-task.ts";

const REF = { project: "shop", stack: "dev" };
const YAML = "resources:\n  assets:\n    type: demo:index:Bucket\n";

async function open(serveOptions = {}) {
  const { port1, port2 } = new MessageChannel();
  serveEngine({ ...serveOptions, port: port2 });
  const engine = await openEngine({ worker: port1, storage: "memory" });
  onTestFinished(async () => {
    await engine.close();
    port1.close();
  });
  return engine;
}

const openStack = async (options = {}) => (await open()).selectStack({ ...REF, ...options });
const caught = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );
const created = (result) => result.changes.filter((change) => change.type.startsWith("demo:")).map(({ name }) => name);

const buckets =
  (...names: string[]): Program =>
  async (monitor, { project, stack }) => {
    const { urn } = await monitor.registerResource({ type: "pulumi:pulumi:Stack", name: `${project}-${stack}` });
    const register = (name: string) =>
      monitor.registerResource({ type: "demo:index:Bucket", name, custom: true, parent: urn });
    const made = await Promise.all(names.map(register));
    monitor.log({ severity: "warning", message: `${made.length} buckets` });
    await monitor.registerResourceOutputs(urn, { ids: made.map(({ id }) => id) });
  };

it("has the members of the bare engine, its stacks and their clouds", async () => {
  const membersOf = async (engine: Engine) => {
    const stack = await engine.selectStack(REF);
    return [engine, stack, stack.cloud].map((object) => Object.keys(object).sort());
  };
  const bare = await createEngine({ storage: "memory" });
  onTestFinished(() => bare.close());
  expect(await membersOf(await open())).toEqual(await membersOf(bare));
});

it("streams a run's events in order, all before its result", async () => {
  const stack = await openStack();
  const events = [];
  expect(created(await stack.up({ program: YAML, onEvent: (event) => events.push(event) }))).toEqual(["assets"]);
  expect(events.map((event) => event.sequence - events[0].sequence)).toEqual(events.map((_, i) => i));
  expect(events.at(-1).kind).toBe("cancel");
});

it("brings a function program's name, and a run's own config, to the worker", async () => {
  const stack = await openStack();
  const program = defineProgram(({ config }) => ({ size: config.get("size") }), { name: "site", version: "2" });
  expect((await stack.up({ program, config: { size: "large" } })).outputs).toEqual({ size: "large" });
  expect(await stack.history()).toMatchObject([{ programInfo: { name: "site", version: "2" } }]);
});

it("runs a function program on the page", async () => {
  const result = await (await openStack()).up({ program: buckets("a", "b") });
  expect(created(result).sort()).toEqual(["a", "b"]);
  expect(result.outputs.ids).toHaveLength(2);
  expect(result.diagnostics).toContainEqual(expect.objectContaining({ message: "2 buckets" }));
});

it("spreads a long loop's registrations over tasks, each with the inputs that it was declared with", async () => {
  const events = [];
  const program = defineProgram(({ resource }) => {
    const inputs = { name: "" };
    for (let i = 0; i < 450; i++) resource("demo:index:Bucket", `b${i}`, Object.assign(inputs, { name: `b${i}` }));
  });
  let registered = 0;
  let inFirstTask = 0;
  const counting: Program = (monitor, run, signal) => {
    function registerResource(request) {
      if (++registered === 2) nextTask().then(() => (inFirstTask = registered));
      return monitor.registerResource(request);
    }
    return program({ ...monitor, registerResource }, run, signal);
  };
  await (await openStack()).preview({ program: counting, onEvent: (event) => events.push(event) });
  const steps = events.filter(({ kind, step }) => kind === "resource-pre" && step.type === "demo:index:Bucket");
  expect(steps.filter(({ step }) => step.urn.endsWith(`::${step.new.inputs.name}`))).toHaveLength(450);
  expect(inFirstTask).toBeLessThan(registered);
});

it("fails the run when a function program throws, and deletes nothing", async () => {
  const stack = await openStack();
  await stack.up({ program: buckets("a") });
  const error = await caught(stack.up({ program: () => Promise.reject(new Error("No more")) }));
  expect(error).toBeInstanceOf(RunError);
  expect(error).toMatchObject({ code: "program-failed", message: expect.stringContaining("No more") });
  expect(await stack.cloud.list()).toHaveLength(1);
});

it("rejects with the engine's error: its class, code, place and result", async () => {
  const stack = await openStack();
  const error = await caught(stack.preview({ program: "outputs:\n  id: ${missing.id}\n" }));
  expect(error).toBeInstanceOf(RunError);
  expect(error).toMatchObject({ code: "invalid-program", range: { start: { line: 2 } }, result: { status: "failed" } });

  await stack.cloud.configure({ faults: [{ method: "create", fail: "error" }] });
  expect(await caught(stack.up({ program: YAML }))).toMatchObject({ urn: expect.stringMatching(/::assets$/) });
});

it("asks for approval between the preview and the update", async () => {
  const stack = await openStack();
  const approve = vi.fn().mockResolvedValueOnce(false).mockResolvedValueOnce(true);
  expect(await caught(stack.up({ program: buckets("a"), approve }))).toMatchObject({ code: "declined" });
  expect(created(approve.mock.calls[0][0])).toEqual(["a"]);
  expect(await stack.cloud.list()).toEqual([]);
  await stack.up({ program: buckets("a"), approve });
  expect(await stack.cloud.list()).toHaveLength(1);
});

it("cancels a run by its signal, and the program on the page hears of it", async () => {
  const stack = await openStack();
  const controller = new AbortController();
  const program: Program = (_monitor, _run, signal) =>
    new Promise((_, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason));
      controller.abort();
    });
  expect(await caught(stack.up({ program, signal: controller.signal }))).toMatchObject({ code: "cancelled" });
});

it("awaits `inspect` before a provider call", async () => {
  const stack = await openStack();
  const objectsAtCreate = [];
  await stack.up({
    program: YAML,
    async inspect(inspection) {
      if (inspection.kind === "call" && inspection.method === "create") objectsAtCreate.push(await stack.cloud.list());
    },
  });
  expect(objectsAtCreate).toEqual([[]]);
});

it("runs a policy pack that is an instance of a class", async () => {
  class Naming {
    name = "naming";
    banned = new Set(["assets"]);
    analyze({ name }) {
      return this.banned.has(name) ? [{ policy: "names", level: "mandatory", message: "That name is banned" }] : [];
    }
  }
  const error = await caught((await openStack()).up({ program: YAML, policies: [new Naming()] }));
  expect(error).toMatchObject({ code: "policy-violation", message: expect.stringContaining("That name is banned") });
});

it("reads a program's folder through its methods, and leaves what else it holds on the page", async () => {
  class Folder {
    owner = { folder: this };
    #greeting = "hello from";
    async readFile(path) {
      return new TextEncoder().encode(`${this.#greeting} ${path}`);
    }
    async listFolder() {}
  }
  const program = { yaml: "outputs:\n  text:\n    fn::readFile: a.txt\n", folder: new Folder() };
  expect((await (await openStack()).preview({ program })).outputs).toEqual({ text: "hello from a.txt" });
});

it("takes each of a program's requests as it was at the call", async () => {
  const request = { type: "demo:index:Bucket", name: "", custom: true };
  const program: Program = async (monitor) => {
    await Promise.all(["a", "b"].map((name) => monitor.registerResource(Object.assign(request, { name }))));
  };
  expect(created(await (await openStack()).preview({ program }))).toEqual(["a", "b"]);
});

it("stores config as it was at the call, even under the names of a run's options", async () => {
  const stack = await openStack();
  const value = { size: 0, program: { nameInWorker: "a" }, policies: [{ rules: ["b"] }, ["c"], "d", null] };
  await Promise.all([1, 2].map((size) => stack.setConfig(`key${size}`, Object.assign(value, { size }))));
  expect(await stack.getConfig()).toEqual({ "shop:key1": { ...value, size: 1 }, "shop:key2": { ...value, size: 2 } });
});

it("keeps the checkpoint hook for later runs, whatever it returns", async () => {
  const onCheckpoint = vi.fn(async () => new Response("stored"));
  const stack = await openStack({ onCheckpoint });
  await stack.up({ program: YAML });
  expect(onCheckpoint).toHaveBeenLastCalledWith({
    state: expect.stringContaining("::assets"),
    revision: (await stack.info()).revision,
  });
  onCheckpoint.mockRejectedValue(new Error("The server is down"));
  expect((await caught(stack.destroy())).message).toContain("The server is down");
});

it("serves the worker's own providers and programs", async () => {
  const provider = {
    configure: async () => ({}),
    check: async ({ news }) => ({ inputs: news }),
    create: async ({ urn }) => ({ id: `own-${urn.at(-1)}`, outputs: {} }),
  } as Provider;
  const engine = await open({ host: { load: async () => provider }, programs: { two: buckets("a", "b") } });
  const stack = await engine.selectStack({ ...REF, mode: "real" });
  expect((await stack.up({ program: workerProgram("two") })).outputs).toEqual({ ids: ["own-a", "own-b"] });
  expect(await caught(stack.up({ program: workerProgram("three") }))).toMatchObject({ code: "not-found" });
});

it("lets a run end as cancelled when it closes, and refuses later calls", async () => {
  const engine = await open();
  const stack = await engine.selectStack(REF);
  await stack.cloud.configure({ faults: [{ method: "create", delayMs: 200 }] });
  const inspect = ({ method }) => void (method === "create" && engine.close());
  const error = await caught(stack.up({ program: YAML, inspect }));
  expect(error).toBeInstanceOf(RunError);
  expect(error.code).toBe("cancelled");
  await engine.close();
  expect(await caught(stack.info())).toMatchObject({ code: "closed" });
});

it("rejects `openEngine` with the engine's own error", async () => {
  const { port1, port2 } = new MessageChannel();
  onTestFinished(() => port1.close());
  serveEngine({ port: port2 });
  const error = await caught(openEngine({ worker: port1 }));
  expect(error).toBeInstanceOf(StackstepError);
  expect(error.code).toBe("storage-unavailable");
});

it("refuses a worker of another release", async () => {
  const { port1, port2 } = new MessageChannel();
  onTestFinished(() => port1.close());
  port2.postMessage({ stackstep: "ready", protocol: 0 });
  expect(await caught(openEngine({ worker: port1 }))).toMatchObject({
    code: "worker-failed",
    message: expect.stringContaining("another release"),
  });
});
