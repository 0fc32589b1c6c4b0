// Transforms and hooks of a Node program behind a gateway, when a run breaks or the two sides differ in release.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startGateway } from "../../src/entries/gateway.ts";
import { defineProgram } from "../../src/entries/program.ts";
import { ASSET, SIGNATURE } from "../../src/model/values.ts";
import { SIMULATED_FEATURE } from "../../src/ports/program.ts";
import { connect } from "../../src/rpc/connect.ts";
import { createEngine } from "../../src/stack/engine.ts";
import { recordingProxy } from "./conversation.ts";
import { failureOf, filesProvider, fixture, PATIENT, RUN, tempFolder, urnOf } from "./support.ts";

async function stackOn(through = async (url) => url) {
  const root = tempFolder();
  writeFileSync(join(root, "given.txt"), "given");
  const env = { ...process.env, FILES_ROOT: root };
  const plugins = { files: join(filesProvider, "index.js") };
  const gateway = await startGateway({ env, plugins, program: fixture("hooks-program"), limits: { startSeconds: 60 } });
  onTestFinished(() => gateway.close());
  const engine = await createEngine({ storage: "memory" });
  onTestFinished(() => engine.close());
  const connection = { gateway: { url: await through(gateway.url), token: gateway.token } };
  return { root, stack: await engine.selectStack({ project: "shop", stack: "dev", connection }) };
}

test("a program stays for the hook of one resource when another has failed", async () => {
  const { root, stack } = await stackOn();
  const onEvent = ({ kind }) => kind === "operation-failed" && writeFileSync(join(root, "go-on"), "");
  const { result } = await failureOf(stack.up({ program: { gateway: true }, config: { fail: true }, onEvent }));
  expect(result.diagnostics.filter(({ severity }) => severity === "error")).toMatchObject([
    { urn: expect.stringMatching(/never$/) },
  ]);
  const { resources } = await stack.snapshot();
  expect(resources.find(({ type }) => type === "pulumi:providers:files").inputs.label).toBe("from the project");
  expect(readFileSync(join(root, "hooks.log"), "utf8")).toBe("made slow\n");
});

test("a destroy can run a program that applies the outputs of what is gone already", async () => {
  const { root, stack } = await stackOn();
  const options = { program: { gateway: true }, config: { derived: true } };
  await stack.up(options);
  const { resources } = await stack.snapshot();
  await stack.edit({ kind: "delete", urn: resources.find(({ urn }) => urn.endsWith("::gone")).urn });
  await stack.destroy({ ...options, runProgram: true });
  expect([(await stack.snapshot()).resources, readFileSync(join(root, "hooks.log"), "utf8")]).toEqual([
    [],
    "going stays: true\n",
  ]);
});

test("in version 1 of the protocol, a program or a component with hooks says what to upgrade", async () => {
  const { stack } = await stackOn(async (url) => (await recordingProxy(url)).url);
  const { result } = await failureOf(stack.preview({ program: { gateway: true } }));
  // Each side takes the other for the old one here.
  for (const side of ["The gateway", "This page or command"])
    expect(JSON.stringify(result.diagnostics)).toContain(`${side} is too old for transforms and hooks. Upgrade`);

  const program = defineProgram(({ remoteComponent, hook }) => {
    remoteComponent("files:index:Site", "site", {}, { hooks: { afterCreate: [hook("made", () => {})] } });
  });
  expect((await failureOf(stack.preview({ program }))).message).toContain("The gateway is too old for hooks");
});

test("one who may only preview can neither call a hook nor have a transform vouch for a file", async () => {
  const root = tempFolder();
  const gateway = await startGateway({
    env: { ...process.env, FILES_ROOT: root },
    program: fixture("hooks-program"),
    authorize: (_, __, action) => action === "preview",
    limits: { startSeconds: 60 },
  });
  onTestFinished(() => gateway.close());
  const remote = connect({ gateway: { url: gateway.url, token: gateway.token } });
  const [lent, stop] = [{}, new AbortController()];
  const monitor = {
    supportsFeature: async (id) => id !== SIMULATED_FEATURE,
    registerResource: async ({ type, name }) => ({ urn: urnOf(name, type), id: "", outputs: {}, settled: false }),
    registerResourceOutputs: async () => {},
    invoke: () => new Promise(() => {}),
    registerCallback: async ({ kind, name = kind, run }) => Object.assign(lent, { [name]: run }) && name,
    log: () => {},
  };
  const running = failureOf(remote.program(monitor, { ...RUN, preview: true }, stop.signal));
  await vi.waitUntil(() => lent.made && lent["stack-transform"], PATIENT);

  const subject = { urn: urnOf("a"), id: "a", type: "stub:index:Thing", name: "a" };
  expect((await failureOf(lent.made({ ...subject, newInputs: {} }))).message).toContain("may not change");
  expect(existsSync(join(root, "hooks.log"))).toBe(false);
  const file = { [SIGNATURE]: ASSET, path: join(root, "private.txt") };
  for (const parts of [{ inputs: { file } }, { options: { replacementTrigger: file } }]) {
    const answer = lent["stack-transform"]({ ...subject, inputs: {}, options: {}, ...parts });
    expect((await failureOf(answer)).message).toContain("is not a file that the gateway may read");
  }
  stop.abort();
  await running;
  await remote.close();
});
