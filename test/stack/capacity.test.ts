// The limits are made small here, for the reader of files as for the run.
import { expect, test, vi } from "vitest";
import { readDeployment } from "../../src/formats/read-deployment.ts";
import { BLINDED, secret } from "../../src/model/values.ts";
import { stateFile } from "../../src/node/state-file/backend.ts";
import { createEngine } from "../../src/stack/engine.ts";
import { Capacity } from "../../src/stack/runs/capacity.ts";
import { project } from "../cli/support.ts";
import { dev, failure, fakeCloud, program, realStack, things } from "./support.ts";

const LIMIT = 200_000;
vi.mock("../../src/formats/limits.ts", async (original) => {
  const real = await original();
  const checkSize = (size, name, limit = 200_000) => real.checkSize(size, name, limit);
  return { ...real, MAX_FILE_BYTES: 200_000, MAX_RESOURCES: 40, checkSize };
});

const many = (count, inputs) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`r${i}`, inputs]));
const passphrase = "right";

/** The run stops, its state opens as a file and has every object, and all of them can be destroyed. */
async function expectStop({ stack, cloud }, resources, options = {}) {
  const error = await failure(stack.up({ program: program(resources), ...options }));
  expect(error.code).toBe("limit-exceeded");
  const file = Buffer.from(await stack.export({ passphrase }));
  const { snapshot } = readDeployment(file);
  expect([things(snapshot).map(({ id }) => id), snapshot.pending]).toEqual([[...cloud.objects.keys()], []]);
  await stack.destroy();
  expect(cloud.objects.size).toBe(0);
  return { error, bytes: file.length, made: things(snapshot) };
}

test.each([
  ["text", "x".repeat(10_000)],
  ["text that is not ASCII", "語".repeat(3300)],
  ["text that JSON escapes", "\u0001".repeat(1600)],
])("a run stops before the call that would take %s past the limit, and not much sooner", async (_, value) => {
  const { bytes } = await expectStop(await realStack(), many(20, { value }), { parallel: 1 });
  expect(bytes).toBeGreaterThan(LIMIT * 0.75);
});

test("calls that are under way count, and secrets count as they are when sealed", async () => {
  await expectStop(await realStack(), many(20, { value: "x".repeat(10_000) }));
  await expectStop(await realStack(), many(20, { value: secret("<".repeat(1200)) }), { parallel: 2 });
});

test("on a state file too", async () => {
  const cloud = fakeCloud();
  const engine = await createEngine({ backend: await stateFile(project().state), host: cloud.host() });
  await expectStop({ stack: await engine.selectStack(dev), cloud }, many(20, { value: "x".repeat(10_000) }));
  await engine.close();
});

test("resources are counted, components among them", async () => {
  await expectStop(await realStack(), many(50, {}));
  const { stack } = await realStack();
  const components = program(many(50, { options: { custom: false } }));
  expect((await failure(stack.up({ program: components }))).code).toBe("limit-exceeded");
  expect((await stack.info()).resources).toBe(40);
});

test("the stack's outputs count", async () => {
  const { stack } = await realStack();
  const { code } = await failure(stack.up({ program: program({ a: {} }, { all: "x".repeat(LIMIT) }) }));
  expect([code, await stack.outputs()]).toEqual(["limit-exceeded", {}]);
});

test.each([
  ["too large", "x".repeat(LIMIT)],
  ["a secret that nothing can open", BLINDED],
])("an object is recorded without an output that is %s", async (_, odd) => {
  const around = async ({ method }, act) => {
    const answer = act();
    return method === "create" ? { ...answer, outputs: { ...answer.outputs, odd } } : answer;
  };
  const { error, made } = await expectStop(await realStack({ provider: { around } }), { a: {} });
  expect([error.message, made[0].outputs]).toEqual([expect.stringContaining("largest outputs"), { arn: "arn:id-1" }]);
});

test("the journal has a limit of its own, however small the state stays", () => {
  const root = { key: 0, urn: "urn", type: "pulumi:pulumi:Stack", custom: false, inputs: {}, outputs: {} };
  const amend = {
    kind: "outcome",
    edits: [{ kind: "amend", resource: { ...root, outputs: { v: "x".repeat(90_000) } } }],
  };
  const capacity = new Capacity({ resources: [root], pending: [] });
  expect([1, 2, 3, 4, 5].map(() => capacity.admit(amend) !== undefined)).toEqual([true, true, true, true, false]);
  expect(capacity.exceeded?.message).toContain("journal");
});
