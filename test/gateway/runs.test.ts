// Whole runs on a plugin that behaves as Pulumi's own do.
import { spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { MAX_DEPTH, UNKNOWN } from "../../src/model/values.ts";
import { statusDisplay } from "../../src/node/cli/output/statuses.ts";
import { pluginHost } from "../../src/node/plugins/host.ts";
import { lockFile, runningOn } from "../../src/node/state-file/lock.ts";
import { createEngine } from "../../src/stack/engine.ts";
import { project, spawnCli } from "../cli/support.ts";
import { failureOf, fixture, nested, PATIENT, stubGateway, stubWorld, urnOf } from "./support.ts";

const STUB = fixture("stub-plugin.cjs");
const thing = (properties) => ({ type: "stub:index:Thing", properties });
const yaml = (resources) => JSON.stringify({ name: "shop", runtime: "yaml", resources });

async function open(way) {
  const world = way === "the gateway" ? await stubGateway() : stubWorld();
  const host = world.endpoint ? undefined : pluginHost({ paths: { stub: STUB }, env: world.env });
  const engine = await createEngine({ storage: "memory", host });
  onTestFinished(() => engine.close());
  const connection = world.endpoint && { gateway: world.endpoint };
  return { ...world, stack: await engine.selectStack({ project: "shop", stack: "dev", mode: "real", connection }) };
}

describe.each(["a host of plugins", "the gateway"])("through %s", (way) => {
  test("a large, deep partial failure is recorded, and one that cannot be decoded stays pending", async () => {
    const { stack } = await open(way);
    const state = { unhealthy: "not ready", big: randomBytes(200_000).toString("hex"), deep: nested(MAX_DEPTH - 5) };
    const program = async (monitor) => {
      const all = { big: state, garbled: { onCreate: { garbled: true } }, other: {} };
      const register = ([name, inputs]) =>
        monitor.registerResource({ type: "stub:index:Thing", custom: true, name, inputs });
      await Promise.all(Object.entries(all).map(register));
    };
    await failureOf(stack.up({ program, continueOnError: true }));
    const { resources, pending } = await stack.snapshot();
    expect(resources.find(({ urn }) => urn === urnOf("big"))).toMatchObject({
      outputs: state,
      initErrors: ["not ready"],
    });
    expect(resources.map(({ urn }) => urn)).toContain(urnOf("other"));
    expect(pending).toMatchObject([{ type: "creating", resource: { urn: urnOf("garbled") } }]);
  });

  test.each(["failed", "cancelled"])("a run that has %s does not wait for a Construct", async (status) => {
    const { stack, calls, slow, openGate } = await open(way);
    const stop = new AbortController();
    const program = (monitor) =>
      Promise.all([
        monitor.registerResource({
          type: "stub:index:Chart",
          name: "chart",
          remote: true,
          inputs: { onConstruct: { hang: true } },
        }),
        monitor.registerResource({
          type: "stub:index:Thing",
          name: "a",
          custom: true,
          inputs: { onCreate: { ...slow.onCreate, fail: status === "failed" && "no room" } },
        }),
      ]);
    const running = failureOf(stack.up({ program, signal: stop.signal }));
    await expect.poll(() => calls("construct").length + calls("create").length, PATIENT).toBe(2);
    if (status === "cancelled") stop.abort();
    openGate();
    const { result } = await running;
    expect(result.status).toBe(status);
    expect(result.diagnostics).toHaveLength(status === "failed" ? 1 : 0);
    expect((await stack.snapshot()).resources.some(({ urn }) => urn === urnOf("a"))).toBe(status === "cancelled");
  });

  test("a parameterized package's schema follows its parameters, and a status is only an event", async () => {
    const { stack } = await open(way);
    const program = (type) => {
      const parameterization = { name: "sub", version: "1.0.0", value: btoa(type) };
      const declaration = JSON.stringify({
        packageDeclarationVersion: 1,
        name: "stub",
        version: "1.2.3",
        parameterization,
      });
      return { yaml: yaml({ a: { type: `sub:${type}` } }), files: { "sdks/sub/sub-1.0.0.yaml": declaration } };
    };
    await stack.up({ program: program("Page") });
    const { changes } = await stack.preview({ program: program("Book") });
    expect(changes).toContainEqual(expect.objectContaining({ type: "sub:index:Book", op: "create" }));

    const events = [];
    const slow = yaml({ b: thing({ onCreate: { statuses: ["Waiting"] } }) });
    const { diagnostics } = await stack.up({ program: slow, onEvent: (event) => events.push(event) });
    expect(events.filter(({ ephemeral }) => ephemeral)).toMatchObject([{ urn: urnOf("b"), message: "Waiting" }]);
    expect(diagnostics).toEqual([]);
  });
});

test("a component whose provider's config is unknown previews as empty, with unknown outputs", async () => {
  const { stack, calls } = await open("a host of plugins");
  let chart = {};
  const { changes } = await stack.preview({
    async program(monitor) {
      const { urn } = await monitor.registerResource({
        type: "pulumi:providers:stub",
        name: "p",
        custom: true,
        inputs: { cluster: UNKNOWN },
      });
      chart = await monitor.registerResource({
        type: "stub:index:Chart",
        name: "chart",
        remote: true,
        provider: `${urn}::${UNKNOWN}`,
      });
    },
  });
  expect(chart).toMatchObject({ urn: urnOf("chart", "stub:index:Chart"), settled: false });
  expect(changes.at(-1)).toMatchObject({ name: "chart", op: "create", custom: false });
  expect(calls("construct")).toEqual([]);
});

test("a log gets each change of a status, and a screen redraws it until the step ends", () => {
  const status = (name, message) => ({
    kind: "diagnostic",
    severity: "info",
    ephemeral: true,
    urn: urnOf(name),
    message,
  });
  const ended = { kind: "resource-outputs", step: { urn: urnOf("web") } };
  const events = [status("web", "1/2"), status("db", "up\nsoon"), status("web", "1/2"), status("web", "2/2"), ended];
  function shown(live) {
    const written = [];
    const display = statusDisplay({ live, err: (text) => written.push(text) });
    for (const event of events) {
      display.hide();
      display.follow(event);
    }
    return written;
  }
  expect(shown(false)).toEqual(["  web: 1/2\n", "  db: up soon\n", "  web: 2/2\n"]);
  expect(shown(true).slice(-3)).toEqual([
    "\x1b[?7l  web: 2/2\n  db: up soon\n\x1b[?7h\x1b[2A",
    "\x1b[J",
    "\x1b[?7l  db: up soon\n\x1b[?7h\x1b[1A",
  ]);
});

function isRunning(pid) {
  return !/^(Z|$)/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout.trim());
}

test("a killed command's plugin is dead before the next writer has the lock", async () => {
  const { env, calls, slow } = stubWorld();
  const { args, state, stateFiles, path } = project({ "Pulumi.yaml": yaml({ a: thing(slow) }) });
  const { child, ended } = spawnCli(["up", ...args, "--plugin", `stub=${STUB}`], env);
  await expect.poll(() => calls("create").length, PATIENT).toBe(1);
  const [{ pid }] = calls("create");
  const claim = path(stateFiles().find((name) => name.endsWith(".lock")));
  const holder = JSON.parse(readFileSync(claim, "utf8"));
  expect(holder.children).toEqual([pid]);
  child.kill("SIGKILL");
  await ended;
  await (await lockFile(state, "up", { wait: true })).release();
  expect(isRunning(pid)).toBe(false);

  // One that is somehow still alive keeps the lock.
  const survivor = spawn("sleep", ["60"], { detached: true });
  onTestFinished(() => void survivor.kill());
  writeFileSync(claim, JSON.stringify({ ...holder, children: [survivor.pid] }));
  expect(await runningOn(state)).toMatchObject({ kind: "update" });
  survivor.kill();
  await expect.poll(() => runningOn(state), PATIENT).toBeUndefined();
});
