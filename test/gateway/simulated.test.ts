// A program that a gateway hosts, on a simulated stack.
import { expect, onTestFinished, test } from "vitest";
import { createEngine } from "../../src/stack/engine.ts";
import { fixture, stubGateway } from "./support.ts";

const [ref, program] = [{ project: "shop", stack: "dev", mode: "simulated" } as const, { gateway: true } as const];

async function newEngine() {
  const engine = await createEngine({ storage: "memory" });
  onTestFinished(() => engine.close());
  return engine;
}

test("it deploys to the simulation with stand-ins, and starts no plugin", async () => {
  const { endpoint, calls } = await stubGateway({ program: fixture("../../programs/fixtures/shop") });
  const stack = await (await newEngine()).selectStack({ ...ref, connection: { gateway: endpoint } });
  const { outputs } = await stack.up({ program, placeholders: true });
  expect(outputs).toEqual({
    address: expect.stringMatching(/\.EXAMPLE\.COM$/),
    key: expect.stringMatching(/^value-/),
    port: 443,
  });
  const { resources } = await stack.snapshot({ showSecrets: true });
  const inputsOf = (name) => resources.find(({ urn }) => urn.endsWith(name)).inputs;
  expect(inputsOf("Cluster::main")).toMatchObject({
    size: "large",
    domain: "example.com",
    password: { value: "placeholder-password" },
    owners: [0, 1, 2].map((index) => `placeholder-owners-${index}-email`),
    subnetIds: [0, 1, 2].map((index) => `placeholder-subnetIds-${index}`),
    publicKey: "placeholder for id_rsa.pub",
  });
  expect(inputsOf("note").__provider).toMatch(/^\/\* Stackstep's stand-in for serialised code: \w{16} \*\/$/);
  expect(await stack.cloud.list()).toHaveLength(3);
  expect(
    (await stack.preview({ program, placeholders: true })).changes.filter(({ op }) => op !== "same" && op !== "read"),
  ).toEqual([]);
  expect(calls("configure")).toEqual([]);
});

test("a simulated stack needs a gateway for that, and takes no provider", async () => {
  const engine = await newEngine();
  await expect((await engine.selectStack(ref)).preview({ program })).rejects.toMatchObject({ code: "wrong-mode" });
  const connection = { gateway: { url: "http://127.0.0.1:1" }, providers: { acme: { url: "http://127.0.0.1:1" } } };
  await expect(engine.selectStack({ ...ref, connection })).rejects.toMatchObject({ code: "wrong-mode" });
});
