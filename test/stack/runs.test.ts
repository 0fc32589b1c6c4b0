import { describe, expect, test } from "vitest";
import { RunError } from "../../src/api/run-error.ts";
import { defineDynamicProvider, defineProgram } from "../../src/entries/program.ts";
import { StackstepError } from "../../src/model/errors.ts";
import { BLINDED, secret } from "../../src/model/values.ts";
import { dev, failure, fakeCloud, gate, holding, namesIn, never, profile, program, realStack } from "./support.ts";

const one = program({ a: { size: 1 } });
const chain = program({ a: {}, b: { after: "a" }, c: { after: "b" } });
const site = (cidr) => `
resources:
  net: { type: demo:Network, properties: { cidr: ${cidr} } }
outputs:
  gateway: \${net.gateway}
`;

test("a YAML program goes through its life on the simulation, across a reload", async () => {
  const browser = profile();
  const first = browser.tab();
  await (await first.selectStack(dev)).up({ program: site("10.0.0.0/16") });
  await first.close();

  const stack = await browser.tab().selectStack(dev);
  expect(await stack.outputs()).toEqual({ gateway: "10.0.0.1" });
  expect((await stack.preview({ program: site("10.0.0.0/16") })).counts).toEqual({ same: 2 });
  expect((await stack.preview({ program: site("10.1.0.0/16") })).counts).toMatchObject({ replace: 1 });
  expect((await stack.preview({ destroy: true })).counts).toEqual({ delete: 2 });
  await stack.cloud.remove((await stack.cloud.list())[0].id);
  expect((await stack.refresh()).counts).toMatchObject({ delete: 1 });
  await stack.destroy();
  expect(await stack.info()).toMatchObject({ mode: "simulated", resources: 0 });
});

describe("a preview", () => {
  test("writes nothing and takes no lock, so it works during another tab's run", async () => {
    const hold = holding("create b");
    const { stack, browser, cloud } = await realStack({ provider: hold });
    const run = stack.up({ program: chain });
    await hold.reached;
    const commits = [];
    const other = await browser.tab({ host: cloud.host(), around: (writes) => commits.push(writes) }).selectStack(dev);
    const held = await browser.locks.held();
    const inspect = async () => expect(await browser.locks.held()).toEqual(held);
    expect((await other.preview({ program: one, inspect })).counts).toMatchObject({ update: 1 });
    expect(commits).toEqual([]);
    hold.release();
    await run;
  });

  test("of a simulated stack writes nothing either", async () => {
    const browser = profile();
    const stack = await browser.tab().selectStack(dev);
    const before = new Map(browser.records);
    await stack.preview({ program: site("10.0.0.0/16") });
    expect(browser.records).toEqual(before);
  });

  test("is cancelled at once, even while a provider hangs, and then sends no events", async () => {
    const hold = holding("check a");
    const { stack } = await realStack({ provider: hold });
    const [controller, events] = [new AbortController(), []];
    const run = failure(
      stack.preview({ program: one, signal: controller.signal, onEvent: (event) => events.push(event) }),
    );
    await hold.reached;
    controller.abort();
    const seen = events.length;
    expect(await run).toBeInstanceOf(RunError);
    expect((await run).code).toBe("cancelled");
    hold.release();
    await stack.preview({ program: one });
    expect(events).toHaveLength(seen);
  });
});

describe("approval", () => {
  test("a declined plan changes nothing, and leaves no history", async () => {
    const { stack, cloud } = await realStack();
    const seen = [];
    const error = await failure(stack.up({ program: one, approve: (preview) => !seen.push(preview) }));
    expect(error.code).toBe("declined");
    expect(seen).toMatchObject([{ preview: true, counts: { create: 2 } }]);
    expect([cloud.changes(), await stack.history()]).toEqual([[], []]);
  });

  test("the run is held to the plan that was approved", async () => {
    const { stack, cloud } = await realStack();
    await stack.up({ program: program({ a: {}, b: {} }) });
    const fickle = (monitor, run) =>
      program(run.preview ? { a: { size: 2 }, b: {} } : { a: { size: 2 } })(monitor, run);
    expect((await failure(stack.up({ program: fickle, approve: () => true }))).code).toBe("plan-violation");
    expect(cloud.changes()).not.toContain("delete b");
  });

  test("a run may do less than a preview full of unknowns said", async () => {
    const { stack } = await realStack();
    await stack.up({ program: program({ a: { size: 1 }, b: { after: "a" } }) });
    const approve = (preview) => preview.counts.replace === 1;
    const result = await stack.up({ program: program({ a: { size: 2 }, b: { after: "a" } }), approve });
    expect(result.counts).toEqual({ same: 2, update: 1 });
    expect((await stack.destroy({ approve: (preview) => preview.counts.delete === 3 })).counts).toEqual({ delete: 3 });
  });

  test("what an interrupted run left is settled before the plan is shown", async () => {
    let lost = true;
    function around({ method }, act) {
      const answer = act();
      if (method !== "create" || !lost) return answer;
      lost = false;
      throw new StackstepError("outcome-unknown", "No answer");
    }
    const { stack, cloud } = await realStack({ provider: { around, keepsOutcomes: true } });
    await failure(stack.up({ program: chain }));
    const result = await stack.up({ program: chain, approve: ({ counts }) => counts.create === 2 });
    expect([result.counts, cloud.objects.size]).toEqual([{ same: 2, create: 2 }, 3]);
    expect((await stack.history()).map(({ kind }) => kind)).toEqual(["update", "recover", "update"]);
  });

  test("no other tab can change the stack while a person decides, and cancelling ends the wait", async () => {
    const { stack, reopen } = await realStack();
    const [asked, controller] = [gate(), new AbortController()];
    const approve = () => {
      asked.open();
      return never;
    };
    const run = failure(stack.up({ program: one, approve, signal: controller.signal }));
    await asked.opened;
    const other = await reopen();
    expect((await failure(other.up({ program: one }))).code).toBe("locked");
    controller.abort();
    expect((await run).code).toBe("cancelled");
    await other.up({ program: one });
  });
});

test("a saved plan has its secrets sealed, holds an update, and belongs to its stack", async () => {
  const { stack } = await realStack();
  const withWord = (word) => program({ a: { password: secret(word) } });
  const plan = JSON.parse(JSON.stringify((await stack.preview({ program: withWord("sesame"), savePlan: true })).plan));
  expect(JSON.stringify(plan)).toContain("ciphertext");
  expect(JSON.stringify(plan)).not.toContain("sesame");
  expect((await failure((await realStack()).stack.up({ program: withWord("sesame"), plan }))).code).toBe(
    "invalid-file",
  );
  expect((await failure(stack.up({ program: withWord("another"), plan }))).code).toBe("plan-violation");
  await stack.destroy();
  await stack.up({ program: withWord("sesame"), plan });
});

describe("the checkpoint hook", () => {
  test("gets each intent before its call, and at the end the export with its revision", async () => {
    const cloud = fakeCloud();
    const seen = [];
    async function onCheckpoint(checkpoint) {
      await new Promise((resolve) => setTimeout(resolve, 1));
      seen.push({ ...checkpoint, made: cloud.objects.size });
    }
    const { stack } = await realStack({ cloud, onCheckpoint });
    await stack.up({ program: chain });
    const intents = seen.filter(({ state }) => JSON.parse(state).deployment.pending_operations);
    expect(intents.map(({ made }) => made)).toEqual([0, 1, 2]);
    expect(seen.at(-1)).toMatchObject({ state: await stack.export(), revision: (await stack.info()).revision });
    await stack.edit({ kind: "protect", urn: (await stack.snapshot()).resources.at(-1).urn });
    expect(seen.at(-1)).toMatchObject({ state: await stack.export(), revision: (await stack.info()).revision });
  });

  test("stops the run if it rejects, with all that was done recorded and nothing pending", async () => {
    const cloud = fakeCloud();
    const onCheckpoint = async () => cloud.objects.size === 0 || Promise.reject(new Error("503"));
    const { stack, reopen } = await realStack({ cloud, onCheckpoint });
    expect((await failure(stack.up({ program: chain }))).message).toContain("The checkpoint hook failed: 503");
    expect(cloud.changes()).toEqual(["create a"]);
    const other = await reopen();
    expect(await namesIn(other)).toEqual(["a"]);
    expect(await other.info()).toMatchObject({ pending: 0 });
  });

  test("that never answers does not keep the engine from closing abruptly", async () => {
    const called = gate();
    const onCheckpoint = () => {
      called.open();
      return never;
    };
    const { stack, engine, reopen } = await realStack({ onCheckpoint });
    const run = failure(stack.up({ program: chain }));
    await called.opened;
    await engine.close({ abrupt: true });
    expect((await run).code).toBe("closed");
    expect((await (await reopen()).info()).running).toBeUndefined();
  });
});

describe("the inspect hook", () => {
  test("holds the run, while the state and the cloud can be read", async () => {
    const stack = await profile().tab().selectStack(dev);
    const seen = [];
    async function inspect({ kind, method }) {
      if (kind === "call" && method === "create")
        seen.push([(await stack.snapshot()).pending.length, (await stack.cloud.list()).length]);
    }
    await stack.up({ program: site("10.0.0.0/16"), inspect });
    expect(seen).toEqual([[1, 0]]);
  });

  test("blinds secrets even for a provider that is sent them bare", async () => {
    const { stack } = await realStack({ cloud: fakeCloud({ acceptSecrets: false }) });
    const seen = [];
    const a = { pin: secret(7), size: 7, options: { additionalSecretOutputs: ["arn"] } };
    await stack.up({ program: program({ a }), inspect: (inspection) => void seen.push(inspection) });
    const { call, request } = seen.find(({ method }) => method === "create");
    expect(request.inputs).toEqual({ pin: BLINDED, size: 7 });
    expect(seen.findLast((each) => each.call === call).answer.outputs).toEqual({ pin: BLINDED, size: 7, arn: BLINDED });
  });

  test("cancels the run if it throws, and the answer that it was shown is still recorded", async () => {
    const { stack, cloud } = await realStack();
    const inspect = ({ answer }) => (answer?.id ? Promise.reject(new Error("Oops")) : undefined);
    expect(await failure(stack.up({ program: chain, inspect }))).toMatchObject({
      code: "cancelled",
      message: expect.stringContaining("Oops"),
    });
    expect([cloud.changes(), await namesIn(stack)]).toEqual([["create a"], ["a"]]);
  });
});

test("closing lets the running call finish, records it, starts no other, and refuses later calls", async () => {
  const hold = holding("create a");
  const { stack, engine, cloud, browser, reopen } = await realStack({ provider: hold });
  const run = failure(stack.up({ program: chain }));
  await hold.reached;
  const closed = engine.close();
  hold.release();
  await closed;
  expect((await run).code).toBe("cancelled");
  expect([cloud.changes(), await browser.locks.held()]).toEqual([["create a"], []]);
  expect((await failure(stack.info())).code).toBe("closed");
  const other = await reopen();
  expect([await namesIn(other), (await other.history())[0].status]).toEqual([["a"], "cancelled"]);
});

test("a dynamic provider needs no connection, and without it nothing is lost", async () => {
  const made = new Set();
  const notes = defineDynamicProvider(
    { name: "notes", version: "1.0.0" },
    {
      create: async () => ({ id: `note-${made.add("note").size}` }),
      delete: async () => void made.clear(),
    },
  );
  const browser = profile();
  const stack = await browser.tab().selectStack({ ...dev, dynamicProviders: [notes] });
  await stack.up({ program: defineProgram((context) => void context.dynamic(notes, "note", {})) });
  expect([stack.mode, made.size]).toEqual(["real", 1]);
  expect((await failure((await browser.tab().selectStack(dev)).destroy())).code).toBe("provider-missing");
  await stack.destroy();
  expect(made.size).toBe(0);
});

describe("a stack reference", () => {
  const reading = (name) => `
resources:
  base: { type: pulumi:pulumi:StackReference, properties: { name: ${name} } }
outputs:
  seen: \${base.outputs["word"]}
`;

  test.each(["base", "shop/base", "organization/base", "organization/shop/base"])("finds %s", async (name) => {
    const browser = profile();
    const base = await browser.tab().selectStack({ project: "shop", stack: "base" });
    await base.up({ program: "outputs:\n  word:\n    fn::secret: sesame\n" });
    const stack = await browser.tab().selectStack(dev);
    expect((await stack.up({ program: reading(name) })).outputs).toEqual({ seen: BLINDED });
    expect(await stack.outputs({ showSecrets: true })).toEqual({ seen: secret("sesame") });
  });

  test("fails for a missing stack, and for a real stack that names a simulated one", async () => {
    const engine = profile().tab();
    await engine.selectStack({ project: "shop", stack: "base" });
    const stack = await engine.selectStack({ ...dev, mode: "real" });
    expect((await failure(stack.preview({ program: reading("nowhere") }))).message).toContain("nowhere");
    expect((await failure(stack.preview({ program: reading("base") }))).message).toContain("is simulated");
  });
});

test.each([undefined, {}, { program: 7 }, { program: { yaml: "", files: { a: 1 } } }])(
  "%j is refused as a run's options, and leaves no trace",
  async (options) => {
    const { stack } = await realStack();
    for (const run of [stack.up, stack.preview]) expect((await failure(run(options))).code).toBe("invalid-argument");
    expect(await stack.history()).toEqual([]);
  },
);

test("a program's folder may be an instance of a class, and null for options names no program", async () => {
  class Folder {
    text = "from the folder";
    async readFile() {
      return new TextEncoder().encode(this.text);
    }
    async listFolder() {}
  }
  const { stack } = await realStack();
  const yaml = "outputs:\n  a:\n    fn::readFile: a.txt\n";
  expect((await stack.preview({ program: { yaml, folder: new Folder() } })).outputs).toEqual({ a: "from the folder" });
  expect((await failure(stack.up(null))).code).toBe("invalid-argument");
});
