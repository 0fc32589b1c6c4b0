import { createEngine } from "stackstep/engine";
import { describe, expect, onTestFinished, test } from "vitest";
import { readDraft } from "../../playground/session/drafts.ts";
import { Session } from "../../playground/session/session.ts";

const urn = (type, name) => `urn:pulumi:dev::shop::demo:index:${type}::${name}`;
const yaml = `name: shop
runtime: yaml
resources:
  logs:
    type: demo:Bucket
  web:
    type: demo:Server
    options: { protect: true, dependsOn: ["\${logs}"] }
`;

async function open(practice) {
  const engine = await createEngine({ storage: "memory" });
  const stack = await engine.createStack({ project: "shop", stack: "dev", mode: "simulated" });
  const session = await Session.open(engine, stack, { yaml }, { practice });
  onTestFinished(async () => {
    await session.close();
    await engine.close();
  });
  await session.planned();
  return session;
}

describe.each([false, true])("with practice %s", (practice) => {
  test("a run ends with the state that it left, and then comes the next plan", async () => {
    const session = await open(practice);
    const run = await session.start("deploy");
    expect([run.status, session.view.objects.length, session.settled]).toEqual(["succeeded", 2, false]);
    await session.planned();
    expect(session.settled).toBe(true);
    expect(new Set(session.planner.changes.map(({ op }) => op))).toEqual(new Set(["same"]));
  });

  test("a second run is refused while one is going on", async () => {
    const session = await open(practice);
    const first = session.start("deploy");
    await expect(session.start("destroy")).rejects.toMatchObject({ code: "locked" });
    expect((await first).status).toBe("succeeded");
  });

  test("only a practice run begins when its preview has failed", async () => {
    const session = await open(practice);
    session.edit({ policies: [{ type: "demo:Server", property: "tags.owner", test: "set", level: "mandatory" }] });
    await session.planned();
    expect((await session.start("deploy")).status).toBe("failed");
    expect(session.view.objects).toHaveLength(practice ? 1 : 0);
  });

  test("a deployment uses up a forced replacement, and only in practice its targets", async () => {
    const session = await open(practice);
    await session.start("deploy");
    const logs = [urn("Bucket", "logs")];
    session.setOptions({ targets: logs, replace: logs });
    expect((await session.start("deploy")).result.counts.replace).toBe(1);
    expect(session.draft.options).toEqual({ targets: practice ? [] : logs, replace: [] });
  });

  test("a forced replacement outside the targets waits for a run that makes it", async () => {
    const session = await open(practice);
    await session.start("deploy");
    const replace = [urn("Bucket", "logs")];
    session.setOptions({ targets: [urn("Server", "web")], replace });
    expect((await session.start("deploy")).result.counts.replace).toBeUndefined();
    expect(session.draft.options.replace).toEqual(replace);
  });

  test("a refresh leaves out what is excluded", async () => {
    const session = await open(practice);
    await session.start("deploy");
    await session.apply(({ cloud }) =>
      Promise.all(session.view.objects.toReversed().map(({ id }) => cloud.remove(id))),
    );
    session.setOptions({ exclude: [urn("Bucket", "logs")] });
    await session.start("refresh");
    const left = session.view.snapshot.resources.filter(({ type }) => type.startsWith("demo:"));
    expect(left.map((resource) => resource.urn)).toEqual([urn("Bucket", "logs")]);
  });

  test("an edit is saved, except in practice", async () => {
    const session = await open(practice);
    session.edit({ yaml: "name: edited" });
    await session.close();
    expect((await readDraft(session.engine, session.stack))?.yaml).toBe(practice ? undefined : "name: edited");
  });
});

test("a run that is declined changes nothing, and is put away", async () => {
  const session = await open(false);
  await session.start("deploy", { approve: async () => false });
  expect([session.run, await session.stack.cloud.list()]).toEqual([undefined, []]);
});

test("a broken program keeps the last steps in view", async () => {
  const session = await open(true);
  const { changes } = session.planner;
  session.edit({ yaml: "resources: [" });
  await session.planned();
  expect(session.planner).toMatchObject({ changes, behind: true, result: { status: "failed" } });
});

test.each([true, false])(
  "a mandatory rule stops a run straight after an edit, with continueOnError %s",
  async (continueOnError) => {
    const session = await open(false);
    const rule = { type: "demo:Server", property: "tags.owner", test: "set", level: "mandatory" };
    session.edit({ policies: [rule], options: { continueOnError } });
    expect((await session.start("deploy")).result).toMatchObject({ status: "failed", preview: true });
    expect(await session.stack.cloud.list()).toEqual([]);
  },
);

test("a rule that nothing could break is warned of", async () => {
  const session = await open(false);
  const rule = (type, property) => ({ type, property, test: "is-not", value: "large", level: "mandatory" });
  session.edit({ policies: [rule("demo:Server", "size"), rule("demo:Sever", "size"), rule("demo:Server", "sise")] });
  await session.planned();
  expect(session.planner.result.diagnostics.map(({ message }) => message)).toEqual([
    expect.stringMatching(/demo:Sever checks nothing: no resource has that type/),
    expect.stringMatching(/sise .* no resource of that type has that property/),
  ]);
});

test("a slow create has landed by the time that a pulled plug ends the run", async () => {
  const session = await open(false);
  await session.apply(({ cloud }) => cloud.configure({ faults: [{ method: "create", delayMs: 600_000, times: 1 }] }));
  const run = session.start("deploy");
  await expect.poll(async () => (await session.stack.cloud.settings()).faults).toEqual([]);
  await session.pullThePlug();
  expect([(await run).status, session.view.snapshot.pending.length, session.view.objects.length]).toEqual([
    "interrupted",
    1,
    1,
  ]);
});

test("the stack's own program is kept while the editor has another project's", async () => {
  const session = await open(false);
  for (const text of ["", "name: other", "name: ", "name: other\nresources: {}"]) session.edit({ yaml: text });
  expect(session.draft.displaced).toBe(yaml);
  session.edit({ yaml: "name: shop" });
  expect(session.draft.displaced).toBeUndefined();
});

test("a run that is asked about is held, whatever else is said", async () => {
  const session = await open(false);
  await session.start("deploy", { unheld: true, approve: async () => false });
  expect(await session.stack.cloud.list()).toEqual([]);
});
