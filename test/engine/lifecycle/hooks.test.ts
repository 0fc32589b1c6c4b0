// Hooks around steps, error hooks, and a program that stays for them. In `calls`, a hook's call is "<hook> <resource>".
import { expect, onTestFinished, test, vi } from "vitest";
import { StackstepError } from "../../../src/model/errors.ts";
import { provider, ref, Stack, turns } from "../support.ts";
import { group, story } from "./story.ts";

const around = (change, hook = "note") => ({ [`before${change}`]: [hook], [`after${change}`]: [hook] });
const ALL = { ...around("Create"), ...around("Update"), ...around("Delete") };
const a = (hooks, inputs, options) => ({ name: "a", hooks, inputs, ...options });
const b = { name: "b" };
/** A program that declares these, and registers its hooks even if none of them names one. */
const keeping = (...program) => ({ up: program, keepsHooks: true });

story(
  "hooks run around a create, an update and a delete, and not around a same",
  { up: [a(ALL)], gives: { calls: ["note a", "create a-1", "note a"] } },
  { up: [a(ALL)], gives: { calls: [] } },
  { up: [a(ALL, { value: 1 })], gives: { calls: ["note a", "update a-1", "note a"] } },
  { ...keeping(), gives: { calls: ["note a", "delete a-1", "note a"], ids: [] } },
);

story("a replacement runs the program's create hooks and the state's delete hooks", [a(around("Delete", "early"))], {
  up: [a({ ...ALL }, { key: 1 })],
  gives: { calls: ["note a", "create a-2", "note a", "early a", "delete a-1", "early a"] },
});

story(
  "an update runs the hooks that the program names now, and a same records them",
  [a({ beforeUpdate: ["fails"] })],
  { up: [a({ beforeUpdate: ["note"] }, { value: 1 })], gives: { calls: ["note a", "update a-1"] } },
  {
    up: [a({ afterDelete: ["note"], onError: [] }, { value: 1 })],
    gives: { calls: [], state: { a: { extra: { resourceHooks: { AfterDelete: ["note"] } } } } },
  },
  { up: [a(undefined, { value: 1 })], gives: { state: { a: { extra: undefined } } } },
);

story("a preview runs only the hooks that ask for it", {
  preview: [a({ beforeCreate: ["note", "early"], afterCreate: ["fails"] })],
  gives: { calls: ["early a"] },
});

story(
  "a hook that fails beforehand keeps the step from happening",
  {
    up: [a({ beforeCreate: ["fails", "note"] }), b],
    gives: { error: 'beforeCreate hook "fails" failed: scripted', calls: ["fails a"], ids: [] },
  },
  [a({ beforeDelete: ["fails"] })],
  { up: [a({ beforeUpdate: ["fails"] }, { value: 1 })], gives: { error: "beforeUpdate hook", calls: ["fails a"] } },
  { ...keeping(), gives: { error: "beforeDelete hook", calls: ["fails a"], ids: ["a-1"] } },
);

story(
  "a hook that fails afterwards stops the run, and the step is recorded",
  {
    up: [a({ afterCreate: ["fails"], afterDelete: ["fails"] }), b],
    gives: { error: "afterCreate hook", ids: ["a-1"] },
  },
  { ...keeping(), gives: { error: "afterDelete hook", calls: ["delete a-1", "fails a"], ids: [] } },
);

story("under continue-on-error, even its dependents go on", {
  up: [a({ afterCreate: ["fails"] }), { name: "b", inputs: { value: ref("a.arn") } }],
  options: { continueOnError: true },
  gives: { error: "afterCreate hook", ids: ["a-1", "b-1"] },
});

story("with ignoreErrors, a failure is a warning", {
  up: [a({ beforeCreate: ["shrugs", "note"], afterCreate: ["shrugs"] })],
  gives: { warning: 'hook "shrugs" failed', calls: ["shrugs a", "note a", "create a-1", "shrugs a"] },
});

story(
  "a component's after hooks wait for its children",
  {
    up: [group("g", { hooks: ALL }), a({}, {}, { parent: "g" })],
    gives: { calls: ["note g", "create a-1", "note g"] },
  },
  {
    up: [group("g", { hooks: ALL, inputs: { value: 1 } }), a({}, { value: 1 }, { parent: "g" })],
    gives: { calls: ["note g", "update a-1", "note g"] },
  },
  { ...keeping(), gives: { calls: ["delete a-1", "note g", "note g"] } },
);

story(
  "a delete hook that has left the program stops the run, in a preview too",
  [a({ beforeDelete: ["note"] })],
  { preview: [], gives: { error: 'has not registered the beforeDelete hook "note"' } },
  { up: [], gives: { error: "Keep it in the program", calls: [], ids: ["a-1"] } },
);

story("a missing after hook is found out once the object is gone", [a({ afterDelete: ["note"] })], {
  up: [],
  gives: { error: "afterDelete hook", ids: [] },
});

story(
  "a destroy with delete hooks must run the program",
  [a(ALL), b],
  { op: "destroy", gives: { error: 'has delete hooks ("note")', calls: [], ids: ["a-1", "b-1"] } },
  {
    op: "destroy",
    program: [a(ALL)],
    options: { runProgram: true },
    gives: { calls: ["delete b-1", "note a", "delete a-1", "note a"], ids: [] },
  },
);

story("other hooks do not hold up a destroy", [a({ ...around("Create"), onError: ["twice"] })], {
  op: "destroy",
  gives: { ids: [] },
});

story(
  "a retained object has its delete hooks, and a protected one has none",
  [a(ALL, {}, { retainOnDelete: true }), { ...b, hooks: ALL, protect: true }],
  {
    ...keeping(),
    gives: { error: "is protected", calls: ["note a", "note a"] },
  },
);

story("a transform can add a hook", {
  ...keeping(a(undefined, {}, { transforms: [{ options: { hooks: { beforeCreate: ["note"] } } }] })),
  gives: { calls: ["note a", "create a-1"] },
});

for (const [change, before, program, id] of [
  ["create", [], (hooks) => [a(hooks)], "a-1"],
  ["update", [a()], (hooks) => [a(hooks, { value: 1 })], "a-1"],
  ["delete", undefined, () => [], "a-1"],
]) {
  const [failed, made] = [`${change} ${id} failed`, `${change} ${id}`];
  const attempt = (title, onError, times, gives) =>
    story(`${change}: ${title}`, before ?? [a({ onError })], {
      ...keeping(...program({ onError })),
      fail: { a: change },
      failTimes: times,
      gives,
    });
  attempt("error hooks are not called on success", ["always"], 0, { calls: [made] });
  attempt("every error hook is asked, and one yes is enough", ["twice", "never"], 1, {
    warning: "is tried again as an error hook asks (1/100)",
    calls: [failed, "twice a", "never a", made],
  });
  attempt("no yes, no retry", ["never"], 1, { error: `scripted ${change} failure`, calls: [failed, "never a"] });
  attempt("no hooks, no retry", [], 1, { error: `scripted ${change} failure`, calls: [failed] });
  attempt("a hook may give up", ["twice"], 9, { error: "scripted", calls: Array(3).fill([failed, "twice a"]).flat() });
  attempt("the hundredth failure is the last", ["always"], 999, {
    error: "scripted",
    warning: "has failed 100 times",
    calls: [...Array(99).fill([failed, "always a"]).flat(), failed],
  });
}

story("each resource has its own count of failures", {
  up: [a({ onError: ["twice"] }), { ...b, hooks: { onError: ["twice"] } }],
  fail: { a: "create", b: "create" },
  failTimes: 2,
  gives: { ids: ["a-1", "b-1"] },
});

story("an unhealthy object is recorded and updated, and never made twice", {
  up: [a({ onError: ["twice"], afterCreate: ["note"] })],
  fail: { a: "init" },
  failTimes: 2,
  gives: {
    calls: ["create a-1", "twice a", "update a-1", "twice a", "update a-1", "note a"],
    state: { a: { id: "a-1", initErrors: undefined } },
  },
});

story("one that stays unhealthy stays in the state", {
  up: [a({ onError: ["twice"], afterCreate: ["note"] })],
  fail: { a: "init" },
  gives: { error: "did not become healthy", state: { a: { id: "a-1", initErrors: ["did not become healthy"] } } },
});

story("an error hook that is missing is an error beside the provider's", {
  up: [a({ onError: ["note"] })],
  fail: { a: "init" },
  gives: { error: 'has not registered the onError hook "note"', ids: ["a-1"] },
});

story("a provider that cannot be configured is not tried again", {
  up: [provider("p"), a({ onError: ["always"] }, {}, { provider: "p" })],
  provider: () => ({ configure: () => Promise.reject(new Error("no credentials")) }),
  gives: { error: "no credentials", calls: [] },
});

test("each attempt has its own intent, and one whose outcome is unknown stays pending", async () => {
  const stack = new Stack();
  const ids = [];
  const create = async ({ operationId }) => {
    throw ids.push(operationId) < 3 ? new Error("busy") : new StackstepError("outcome-unknown", "no answer");
  };
  const { calls, diagnostics } = await stack.up(
    [a({ onError: ["always"] })],
    {},
    stack.tampered(() => ({ create })),
  );
  expect(new Set(ids).size).toBe(3);
  expect(calls).toHaveLength(3);
  expect(stack.snapshot.pending.map(({ id }) => id)).toEqual([ids[2]]);
  expect(diagnostics.map(({ message }) => message).join()).toContain("because it may have taken effect");
});

test("hooks are told the checked inputs, the outputs, both sets of options, and the errors newest first", async () => {
  const stack = await Stack.with([b, a(ALL, { value: 1 }, { protect: true, ignoreChanges: ["x"], dependsOn: ["b"] })]);
  const created = {
    urn: stack.get("a").urn,
    name: "a",
    type: "test:index:Thing",
    newInputs: { name: "a-v1", value: 1 },
  };
  const newOptions = expect.objectContaining({
    protect: true,
    dependencies: [stack.get("b").urn],
    parent: stack.get("a").parent,
    hooks: ALL,
  });
  expect(stack.cloud.told).toEqual([
    { ...created, id: "", newOptions },
    { ...created, id: "a-1", newOptions, newOutputs: stack.get("a").outputs },
  ]);

  let failures = 0;
  const failing = stack.tampered(({ update }) => ({
    update: (request) => (++failures < 3 ? Promise.reject(new Error(`no ${failures}`)) : update(request)),
  }));
  const old = stack.get("a");
  await stack.up(
    [b, a({ onError: ["twice"], afterDelete: ["note"] }, { value: 2 }, { customTimeouts: { delete: "1m" } })],
    {},
    failing,
  );
  expect(stack.cloud.told[1]).toMatchObject({
    failedOperation: "update",
    errors: ["no 2", "no 1"],
    oldInputs: old.inputs,
    oldOutputs: old.outputs,
    newInputs: { value: 2 },
    oldOptions: { protect: true, ignoreChanges: ["x"] },
    newOptions: { protect: false, customTimeouts: { delete: "60s" } },
  });

  await stack.up([b], { keepsHooks: true });
  expect(Object.keys(stack.cloud.told[0]).filter((key) => /^(old|new)/.test(key))).toEqual([
    "oldInputs",
    "oldOutputs",
    "oldOptions",
  ]);
});

test.each([
  ["hook", "error-hook", "x", 'Two hooks are named "x"'],
  ["hook", "hook", "", "A hook needs a name"],
])("a %s and then a %s named %j fail the run", async (first, second, name, message) => {
  const { errors } = await new Stack().withMonitor(async (monitor) => {
    for (const kind of [first, second])
      await monitor.registerCallback({ kind, name, run: async () => {} }).catch(() => {});
  });
  expect(errors).toMatchObject([{ code: "invalid-program", message }]);
});

test("a program that says it is finished is let go after the deletes, and may still fail the run", async () => {
  const stack = await Stack.with([a()]);
  const { errors } = await stack.withMonitor(async (monitor) => {
    await monitor.finish();
    throw new Error(`${stack.cloud.objects.size} objects are left`);
  });
  expect(errors).toMatchObject([{ code: "program-failed", message: "0 objects are left" }]);
});

test("it is let go when a step has failed, too", async () => {
  const stack = new Stack();
  let ended = false;
  const failing = stack.tampered(() => ({ create: () => Promise.reject(new Error("no room")) }));
  const body = async (monitor, declare) => {
    await declare("a");
    await monitor.finish();
    ended = true;
  };
  const { status } = await stack.withMonitor(body, { ...failing, options: { continueOnError: true } });
  expect([status, ended]).toEqual(["failed", true]);
});

test("a cancelled run gives up on a hook that never ends, and keeps the object", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const [stack, stop] = [new Stack(), new AbortController()];
  const run = async () => {
    stop.abort();
    turns().then(() => vi.runAllTimers());
    await new Promise(() => {});
  };
  const body = async (monitor, declare) => {
    await monitor.registerCallback({ kind: "hook", name: "stuck", run });
    await declare("a", { hooks: { afterCreate: ["stuck"] } });
  };
  const { errors } = await stack.withMonitor(body, { signal: stop.signal });
  expect(errors).toMatchObject([{ code: "hook-failed", message: expect.stringContaining("still running 30 s after") }]);
  expect(stack.get("a").id).toBe("a-1");
});

const triggered = (replacementTrigger) => [group("g", { hooks: around("Create"), replacementTrigger })];
story("a replaced component has both of its create hooks", triggered(1), {
  up: triggered(2),
  gives: { calls: ["note g", "note g"] },
});

story(
  "an object that is only given up has no delete hooks",
  [a(ALL)],
  {
    op: "destroy",
    program: [{ name: "a", kind: "read", id: "a-1" }],
    options: { runProgram: true },
    keepsHooks: true,
    gives: { calls: ["read a-1"], ids: [] },
  },
  [a(ALL)],
  { ...keeping({ name: "b", import: "a-2", inputs: { name: "a-v2" } }), gives: { calls: ["read a-2"], ids: ["a-2"] } },
);

story("a destroy that is refused says how to do without the program", [a(ALL)], {
  op: "destroy",
  gives: { error: 'export the state, remove "resourceHooks" and import it' },
});

test("an error that a hook logs stops the deletes", async () => {
  const stack = await Stack.with([a({ beforeDelete: ["complain"] })]);
  const { errors } = await stack.withMonitor(async (monitor) => {
    const run = async () => monitor.log({ severity: "error", message: "There is no backup" });
    await monitor.registerCallback({ kind: "hook", name: "complain", run });
    await monitor.finish();
  });
  expect([errors.map(({ message }) => message), stack.cloud.objects.size]).toEqual([["There is no backup"], 1]);
});

test("a run that stops as its first transform is lent does not wait for it", async () => {
  const stop = new AbortController();
  const body = async (monitor, declare) => {
    const lent = monitor.registerCallback({ kind: "stack-transform", run: () => new Promise(() => {}) });
    const declared = declare("a");
    stop.abort();
    await Promise.all([lent, declared]);
  };
  expect((await new Stack().withMonitor(body, { signal: stop.signal })).status).toBe("cancelled");
});
