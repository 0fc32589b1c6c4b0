import { describe, expect, test } from "vitest";
import { checkIntegrity } from "../../src/state/integrity.ts";
import { dev, failure, fakeCloud, gate, namesIn, never, objectsIn, profile, program, things } from "./support.ts";

const deleteFirst = { deleteBeforeReplace: true };
const before = program({
  kept: { size: 1 },
  resized: { size: 1 },
  moved: { zone: "a" },
  follower: { after: "moved", as: "target" },
  rebuilt: { zone: "a", options: deleteFirst },
  cascaded: { after: "rebuilt" },
  dropped: {},
  droppedUser: { after: "dropped" },
});
const goal = {
  kept: { size: 1 },
  resized: { size: 2 },
  moved: { zone: "b" },
  follower: { after: "moved", as: "target" },
  rebuilt: { zone: "b", options: deleteFirst },
  cascaded: { after: "rebuilt" },
  added: {},
  addedUser: { after: "added" },
};

/**
 * Runs the mixed deployment, and kills its tab at the point `at`, such as "after create added 1" or "before commit 3".
 * Points have names and not numbers, since their order varies. Those that the run passes are added to `points`.
 */
async function killedAt(at, points, { keepsOutcomes, parallel }) {
  const [browser, cloud] = [profile(), fakeCloud()];
  await (await browser.tab({ host: cloud.host() }).selectStack(dev)).up({ program: before });

  const died = gate();
  const passed = new Map();
  let dead = false;
  const dying = (what) => {
    if (dead) return true;
    passed.set(what, (passed.get(what) ?? 0) + 1);
    points.add(`${what} ${passed.get(what)}`);
    dead = `${what} ${passed.get(what)}` === at;
    if (dead) died.open();
    return dead;
  };
  const mortal = (name) => async (subject, act) => {
    if (dying(`before ${name(subject)}`)) return never;
    const result = await act();
    return dying(`after ${name(subject)}`) ? never : result;
  };
  const host = cloud.host({ keepsOutcomes, around: mortal(({ method, name }) => `${method} ${name}`) });
  const stack = await browser.tab({ host, around: mortal(() => "commit") }).selectStack(dev);
  await Promise.race([stack.up({ program: program(goal), parallel }), died.opened]);
  // The dead tab's code never runs again, and the browser frees its locks.
  const next = profile(browser.records).tab({ host: cloud.host({ keepsOutcomes }) });
  return { dead, cloud, stack: await next.selectStack(dev) };
}

describe.each([
  { keepsOutcomes: true, parallel: 32 },
  { keepsOutcomes: false, parallel: 32 },
  { keepsOutcomes: false, parallel: 1 },
])("a host that keeps outcomes: $keepsOutcomes, parallelism $parallel", (setting) => {
  test("after a kill at any write or provider call, cloud and state come to agree", async () => {
    const [points, kills] = [new Set(["nowhere"]), new Set()];
    // A Set's iterator also visits what is added while it runs.
    for (const at of points) {
      const { dead, cloud, stack } = await killedAt(at, points, setting);
      if (dead) kills.add(at.split(" ", 2).join(" "));
      const context = `killed at ${at}`;
      const crashed = await stack.snapshot();
      expect(checkIntegrity(crashed.resources), context).toEqual([]);
      expect((await stack.info()).pending, context).toBe(crashed.pending.length);
      expect((await stack.history())[0].status, context).not.toBe("running");
      const known = new Set([...crashed.resources, ...crashed.pending].map(({ id }) => id));
      for (const { id, operationId } of cloud.objects.values())
        expect(known.has(id) || known.has(operationId), `${context}: ${id} is forgotten`).toBe(true);

      const creates = setting.keepsOutcomes ? [] : crashed.pending.filter(({ type }) => type === "creating");
      if (creates.length > 0)
        expect((await failure(stack.up({ program: program(goal) }))).code, context).toBe("pending-operation");
      for (const { id, resource } of creates) {
        const others = [...cloud.objects.values()].filter(
          (made) => made.urn === resource.urn && made.operationId !== id,
        );
        expect(
          others.filter((made) => !known.has(made.id)),
          `${context}: a create was repeated`,
        ).toEqual([]);
      }
      const changes = cloud.changes().length;
      await stack.recover(
        creates.map(({ id: operation }) => {
          const made = [...cloud.objects.values()].find(({ operationId }) => operationId === operation);
          return made ? { operation, action: "adopt", id: made.id } : { operation, action: "drop" };
        }),
      );
      expect(cloud.changes(), context).toHaveLength(changes);
      const recovered = await stack.snapshot();
      expect(recovered.pending, context).toEqual([]);
      const existing = things(recovered).filter((resource) => !resource.pendingReplacement);
      expect(objectsIn(existing), context).toEqual(objectsIn(cloud.objects.values()));

      await stack.up({ program: program(goal) });
      expect(await namesIn(stack), context).toEqual(Object.keys(goal).sort());
      expect(objectsIn(things(await stack.snapshot())), context).toEqual(objectsIn(cloud.objects.values()));
      expect(Object.keys((await stack.preview({ program: program(goal) })).counts), context).toEqual(["same"]);
    }
    const kinds = ["commit", "check", "diff", "create", "update", "delete"];
    expect(kills).toEqual(new Set(kinds.flatMap((kind) => [`before ${kind}`, `after ${kind}`])));
  });
});

const server = "resources:\n  net:\n    type: demo:Network\n    properties: { cidr: 10.0.0.0/16 }\n";

test.each(["crash", "close"])("%s stops a run as a dead tab would, with its create pending", async (how) => {
  const browser = profile();
  const engine = browser.tab();
  let stack = await engine.selectStack(dev);
  const created = gate();
  let create = 0;
  function inspect(inspection) {
    if (inspection.method === "create") create = inspection.call;
    if (inspection.kind !== "answer" || inspection.call !== create) return;
    created.open();
    return never;
  }
  const run = failure(stack.up({ program: server, inspect }));
  await created.opened;
  await (how === "crash" ? stack.crash() : engine.close({ abrupt: true }));
  expect((await run).code).toBe(how === "crash" ? "cancelled" : "closed");
  if (how === "close") stack = await browser.tab().selectStack(dev);

  expect(await stack.info()).toMatchObject({ pending: 1, running: undefined });
  expect((await stack.history())[0].status).toBe("interrupted");
  const [[{ id }], { pending }] = [await stack.cloud.list(), await stack.snapshot()];
  await stack.recover([{ operation: pending[0].id, action: "adopt", id }]);
  expect(Object.keys((await stack.up({ program: server })).counts)).toEqual(["same"]);
  expect(await stack.cloud.list()).toHaveLength(1);
});
