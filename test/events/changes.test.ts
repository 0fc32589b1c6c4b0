import { describe, expect, test } from "vitest";
import { createChangeLog } from "../../src/events/changes.ts";
import { done, END, failed, fold, outputs, planned, pre, state, step, urn } from "./steps.ts";

const old = state("web", { image: "a" });
const next = state("web", { image: "b" });
const replacing = { keys: ["image"], diffs: ["image"] };
const createReplacement = step("create-replacement", old, next, replacing);
const replace = step("replace", old, next, replacing);
const deleteAfter = step("delete-replaced", { ...old, delete: true }, undefined);
const deleteBefore = step("delete-replaced", old, undefined);

test("a step goes from running to done, and an entry changes only when an event touches it", () => {
  const log = createChangeLog();
  const create = step("create", undefined, next);
  log.add(pre(step("same", state("db"), state("db"))));
  log.add(pre(create));
  const [db, web] = log.changes();
  expect(web).toMatchObject({ name: "web", op: "create", status: "running", diff: [{ path: "image", after: "b" }] });
  log.add(outputs(create));
  expect(log.changes()[0]).toBe(db);
  expect(log.changes()[1].status).toBe("done");
});

test("dependencies name the properties that they come through", () => {
  const links = {
    dependencies: [urn("db"), urn("net")],
    propertyDependencies: { host: [urn("db")], port: [urn("db")] },
    provider: `${urn("east", "pulumi:providers:demo")}::id`,
  };
  expect(fold(planned(step("create", undefined, state("web", {}, links))))[0]).toMatchObject({
    status: "planned",
    provider: urn("east", "pulumi:providers:demo"),
    dependencies: [
      { urn: urn("db"), properties: ["host", "port"] },
      { urn: urn("net"), properties: [] },
    ],
  });
});

describe("a replacement", () => {
  test("is one entry, in either order", () => {
    const diff = [{ path: "image", kind: "update", replaces: true, before: "a", after: "b" }];
    expect(fold(done(createReplacement), done(replace), done(deleteAfter))).toMatchObject([
      { op: "replace", status: "done", certainty: "will", deleteFirst: false, diff },
    ]);
    expect(fold(done(deleteBefore), done(replace), done(createReplacement))).toMatchObject([
      { op: "replace", steps: ["delete-replaced", "replace", "create-replacement"], deleteFirst: true, diff },
    ]);
  });

  test("is only possible where its reason is uncertain", () => {
    const reason = { kind: "replacing-inputs-changed", by: "provider", causes: [], uncertain: true };
    expect(fold(planned({ ...createReplacement, reason }))[0].certainty).toBe("may");
  });

  test("that deleted first is not done until the new object is made", () => {
    expect(fold(done(deleteBefore))[0]).toMatchObject({ op: "replace", status: "running" });
    expect(fold(done(deleteBefore), END)[0].status).toBe("failed");
  });

  test("that the program no longer wants is a delete", () => {
    const removal = step("remove-pending-replace", { ...old, pendingReplacement: true }, undefined);
    expect(fold(done(deleteBefore), done(removal), END)).toMatchObject([{ op: "delete", status: "done" }]);
  });

  test("takes the steps made under its former name, and leaves that name to a newcomer", () => {
    const renamed = state("site", { image: "b" });
    const steps = ["create-replacement", "replace"].flatMap((op) => done(step(op, old, renamed, replacing)));
    expect(fold(done(deleteBefore), steps)).toMatchObject([{ name: "site", deleteFirst: true }]);
    expect(fold(steps, done(step("create", undefined, next)), done(deleteAfter))).toMatchObject([
      { name: "site", steps: ["create-replacement", "replace", "delete-replaced"] },
      { name: "web", steps: ["create"] },
    ]);
  });

  test("left over from an earlier run does not replace the live resource", () => {
    const leftover = { ...deleteAfter, reason: { kind: "pending-delete" } };
    const same = step("same", next, next, { reason: { kind: "unchanged" } });
    expect(fold(done(same), done(leftover))).toMatchObject([{ op: "same", reason: { kind: "pending-delete" } }]);
    expect(fold(done(leftover))).toMatchObject([{ op: "delete" }]);
  });
});

describe("a refresh", () => {
  const begun = step("refresh", old, old);
  const drifted = { ...old, outputs: { image: "z" } };

  test.each([
    ["same", begun],
    ["update", step("refresh", old, drifted)],
    ["delete", step("refresh", old, undefined)],
    ["update", step("update", old, drifted)],
    ["delete", step("delete", old, undefined)],
  ])("ends as %s", (op, outcome) => {
    expect(fold(pre(begun))).toMatchObject([{ op: "refresh", status: "running" }]);
    expect(fold(pre(begun), outputs(outcome))).toMatchObject([{ op, steps: ["refresh"], status: "done" }]);
  });

  test("gives way to the update that follows it", () => {
    const events = [pre(begun), outputs(step("refresh", old, undefined)), ...done(step("create", undefined, next))];
    expect(fold(events)).toMatchObject([{ op: "create", steps: ["refresh", "create"] }]);
  });

  test("speaks of the live instance where two share a URN", () => {
    const stale = { ...old, id: "web-0", delete: true };
    const events = [pre(step("refresh", stale, stale)), pre(begun), outputs(step("refresh", stale, undefined))];
    expect(fold(events, outputs(begun))).toMatchObject([{ op: "same", status: "done" }]);
  });
});

test("a refused step fails without having begun, and a skipped one says so", () => {
  const refused = failed(step("delete", { ...old, protect: true }, undefined));
  const skipped = step("same", state("db"), state("db"), { reason: { kind: "not-targeted" } });
  expect(fold(refused, planned(skipped))).toMatchObject([
    { op: "delete", status: "failed", protect: true },
    { op: "same", status: "skipped" },
  ]);
});

test("a component that registers no outputs is done when the run ends, and a custom resource is not", () => {
  const log = createChangeLog();
  log.add(pre(step("create", undefined, state("group", {}, { custom: false }))));
  log.add(pre(step("create", undefined, next)));
  expect(log.changes().map(({ status }) => status)).toEqual(["running", "running"]);
  log.add(END);
  expect(log.changes().map(({ status }) => status)).toEqual(["done", "running"]);
});

test("a default provider shows only when it is replaced or fails", () => {
  const type = "pulumi:providers:demo";
  const provider = state("default", {}, { type, urn: urn("default", type) });
  expect(fold(done(step("create", undefined, provider)))).toEqual([]);
  expect(fold(failed(step("create", undefined, provider)))).toHaveLength(1);
  expect(fold(done(step("create-replacement", provider, provider)))).toHaveLength(1);
});
