import { expect, test } from "vitest";
import { StackstepError } from "../../src/model/errors.ts";
import { secret } from "../../src/model/values.ts";
import { ref, Stack } from "./support.ts";

/** The call does its work, and its answer is lost. */
const losing = (stack, method) =>
  stack.tampered((loaded) => ({
    [method]: (request) =>
      loaded[method](request).then(() => Promise.reject(new StackstepError("outcome-unknown", "cut off"))),
  }));

async function interruptedCreate(program = [{ name: "a" }], stack = new Stack()) {
  await stack.up(program, {}, losing(stack, "create"));
  const decide = (decision) =>
    stack.run({ op: "recover", operation: { decisions: [{ operation: stack.snapshot.pending[0].id, ...decision }] } });
  return { stack, decide };
}

test("an interrupted create is never repeated, and what it needs is not deleted", async () => {
  const { stack } = await interruptedCreate();
  for (const run of [
    { op: "up", program: [{ name: "a" }] },
    { op: "up", program: [{ name: "b", aliases: [{ name: "a" }] }] },
    { op: "destroy" },
  ]) {
    const { errors, calls } = await stack.run(run);
    expect([errors[0].code, calls]).toEqual(["pending-operation", []]);
  }
});

test("an interrupted create can be adopted by its ID, or dropped", async () => {
  const adopting = await interruptedCreate();
  expect((await adopting.decide({ action: "adopt", id: "wrong" })).errors[0].code).toBe("not-found");
  await adopting.decide({ action: "adopt", id: "a-1" });
  expect((await adopting.stack.up([{ name: "a" }])).calls).toEqual([]);
  const dropping = await interruptedCreate();
  await dropping.decide({ action: "drop" });
  expect((await dropping.stack.up([{ name: "a" }])).calls).toEqual(["create a-2"]);
});

test("adopting a replacement leaves the old object to be deleted, and the old object cannot be adopted", async () => {
  const program = [{ name: "a", inputs: { key: 2 } }];
  const { stack, decide } = await interruptedCreate(program, await Stack.with([{ name: "a", inputs: { key: 1 } }]));
  expect((await decide({ action: "adopt", id: "a-1" })).errors[0].code).toBe("already-exists");
  await decide({ action: "adopt", id: "a-2" });
  expect((await stack.up(program)).calls).toEqual(["delete a-1"]);
});

test("an outcome that the host kept is adopted by itself, with its secrets marked, and acknowledged", async () => {
  const program = [{ name: "a", inputs: { value: { $secret: "s" } } }];
  const { stack } = await interruptedCreate(program);
  const [{ id }] = stack.snapshot.pending;
  const acknowledged = [];
  const collect = async () => ({ status: "succeeded", id: "a-1", outputs: { value: "s" } });
  const { calls } = await stack.up(
    program,
    {},
    { providers: { ...stack.cloud.host(), collect, acknowledge: (done) => acknowledged.push(done) } },
  );
  expect([calls, acknowledged, stack.get("a").outputs]).toEqual([[], [id], { value: secret("s") }]);
});

test("a replacement that the host saw made is adopted, though its type gives every object the same ID", async () => {
  const deleted = [];
  const constant = {
    create: async ({ inputs }) => ({ id: "none", outputs: inputs }),
    delete: async ({ oldOutputs }) => void deleted.push(oldOutputs),
  };
  const lost = { create: () => Promise.reject(new StackstepError("outcome-unknown", "cut off")) };
  const collect = async () => ({ status: "succeeded", id: "none", outputs: { key: 2 } });
  const stack = new Stack();
  const up = (key, methods, more) =>
    stack.up(
      [{ name: "a", inputs: { key } }],
      {},
      { providers: { ...stack.tampered(() => methods).providers, ...more } },
    );
  await up(1, constant);
  await up(2, lost);
  expect((await up(2, constant, { collect })).errors).toEqual([]);
  expect([stack.all("a").map(({ outputs }) => outputs), deleted]).toMatchObject([[{ key: 2 }], [{ key: 1 }]]);
});

test("an interrupted update is settled by reading the resource", async () => {
  const stack = await Stack.with([{ name: "a", inputs: { value: 1 } }]);
  const program = [{ name: "a", inputs: { value: 2 } }];
  await stack.up(program, {}, losing(stack, "update"));
  expect((await stack.up(program)).calls).toEqual(["read a-1"]);
});

test("an interrupted delete before a replacement is settled, and the replacement made", async () => {
  const program = (key) => [
    { name: "a", inputs: { key, exclusive: true } },
    { name: "child", parent: "a", inputs: { value: ref("a.id") } },
  ];
  const stack = await Stack.with(program(1));
  await stack.up(program(2), {}, losing(stack, "delete"));
  expect((await stack.up(program(2))).calls).toEqual(["read a-1", "create a-2", "update child-1"]);
});
