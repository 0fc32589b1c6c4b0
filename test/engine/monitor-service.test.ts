// pulumirpc.ResourceMonitor over a transport in memory, as a host with no sockets or files serves it.
import { Code, createClient, createRouterTransport } from "@connectrpc/connect";
import { expect, test } from "vitest";
import { hasSdkBefore } from "../../src/node/plugins/node-sdk.ts";
import { Engine } from "../../src/rpc/gen/pulumirpc/engine_pb.ts";
import { ResourceMonitor, ResourceMonitorFeature, Result } from "../../src/rpc/gen/pulumirpc/resource_pb.ts";
import { routeEngine } from "../../src/rpc/monitor/engine-service.ts";
import { routeMonitor } from "../../src/rpc/monitor/service.ts";
import { Stack } from "./support.ts";

const clientOf = (monitor, caller) =>
  createClient(
    ResourceMonitor,
    createRouterTransport((router) => routeMonitor(router, monitor, caller)),
  );

test("a registration reaches the engine, and its outputs come back", async () => {
  const stack = new Stack();
  const answers = [];
  const { status } = await stack.withMonitor(async (monitor) => {
    const request = { type: "test:index:Thing", name: "a", custom: true, protect: true, object: { value: 1 } };
    answers.push(await clientOf(monitor).registerResource(request));
  });
  expect(status).toBe("succeeded");
  const [answer] = answers;
  expect(answer).toMatchObject({ id: "a-1", object: { value: 1, arn: "arn:a-1" } });
  expect(stack.get("a")).toMatchObject({ urn: answer.urn, protect: true });
});

test("a run that has stopped is unavailable", async () => {
  const clients = [];
  await new Stack().withMonitor(async (monitor) => {
    clients.push(clientOf(monitor));
  });
  await expect(clients[0].invoke({ tok: "test:index:echo" })).rejects.toMatchObject({ code: Code.Unavailable });
});

test("variable mappings are kept for a provider only, and an extension is refused", async () => {
  const stack = new Stack();
  const refusals = [];
  await stack.withMonitor(async (monitor) => {
    const client = clientOf(monitor);
    const mapped = { custom: true, envVarMappings: { A: "B" } };
    await client.registerResource({ ...mapped, type: "pulumi:providers:test", name: "p" });
    const refused = ({ message }) => refusals.push(message);
    await client.registerResource({ ...mapped, type: "test:index:Thing", name: "a" }).catch(refused);
    await client.registerPackage({ name: "test", extension: { name: "more" } }).catch(refused);
  });
  expect(stack.get("p").inputs.__internal).toEqual({ envVarMappings: { A: "B" } });
  expect(refusals).toEqual([expect.stringContaining("only for providers"), expect.stringContaining("not supported")]);
});

test("an SDK is told that a skipped create is unknown, and so is an invoke that depends on it", async () => {
  const answers = [];
  async function body(monitor) {
    const client = clientOf(monitor);
    const { urn, unknown } = await client.registerResource({ type: "test:index:Thing", name: "a", custom: true });
    answers.push(unknown);
    for (const dependsOn of [[urn], []])
      answers.push((await client.invoke({ tok: "test:index:get", dependsOn })).unknown);
  }
  await new Stack().withMonitor(body, { options: { targets: ["**::other"] } });
  expect(answers).toEqual([true, true, false]);
});

test("an SDK that takes skips, as the one built into the sandbox does, is told of a skipped create so", async () => {
  expect([230, 252].map((minor) => hasSdkBefore(import.meta.dirname, minor))).toEqual([false, true]);
  const results = [];
  async function body(monitor) {
    for (const takesSkips of [true, false]) {
      const request = { type: "test:index:Thing", name: String(takesSkips), custom: true };
      results.push((await clientOf(monitor, { takesSkips }).registerResource(request)).result);
    }
  }
  await new Stack().withMonitor(body, { options: { targets: ["**::other"] } });
  expect(results).toEqual([Result.SKIP, Result.SUCCESS]);
});

test("GetDeploymentInfo gives the run, and only the features that the caller can use", async () => {
  const answers = [];
  await new Stack().withMonitor(async (monitor) => {
    answers.push(await clientOf(monitor, { run: { project: "proj", dryRun: true } }).getDeploymentInfo({}));
  });
  const { SECRETS, REPLACEMENT_TRIGGER, INVOKE_DEPENDS_ON, TRANSFORMS } = ResourceMonitorFeature;
  const supportedFeatures = expect.arrayContaining([SECRETS, REPLACEMENT_TRIGGER, INVOKE_DEPENDS_ON]);
  expect(answers).toMatchObject([{ project: "proj", dryRun: true, supportedFeatures }]);
  expect(answers[0].supportedFeatures).not.toContain(TRANSFORMS);
});

test("a program that requires a version of Pulumi goes on, with a warning", async () => {
  const logged = [];
  const transport = createRouterTransport((router) => routeEngine(router, (entry) => logged.push(entry)));
  await createClient(Engine, transport).requirePulumiVersion({ pulumiVersionRange: ">=3.200" });
  expect(logged).toMatchObject([{ severity: "warning", message: expect.stringContaining(">=3.200") }]);
});
