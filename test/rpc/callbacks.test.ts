// Transforms, hooks, auto-naming and refresh before update as Pulumi's messages carry them, over transports in memory.
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { createClient, createRouterTransport } from "@connectrpc/connect";
import { expect, test } from "vitest";
import { OUTPUT_VALUE, SIGNATURE } from "../../src/model/values.ts";
import {
  ResourceHookRequestSchema,
  ResourceHookResponseSchema,
  TransformRequestSchema,
  TransformResponseSchema,
} from "../../src/rpc/gen/pulumirpc/callback_pb.ts";
import { ResourceProvider } from "../../src/rpc/gen/pulumirpc/provider_pb.ts";
import { ResourceMonitor } from "../../src/rpc/gen/pulumirpc/resource_pb.ts";
import { routeMonitor } from "../../src/rpc/monitor/service.ts";
import { openProvider } from "../../src/rpc/provider/client.ts";
import { providerService } from "../../src/rpc/provider/service.ts";
import { Stack } from "../engine/support.ts";

/** Runs `body` as an SDK's program. Each of `callbacks` answers the bytes that are sent to its token. */
function asSdk(stack, callbacks, body, overrides) {
  return stack.withMonitor(async (monitor) => {
    const invokeCallback = async (_target, token, request) => callbacks[token](request);
    const client = createClient(
      ResourceMonitor,
      createRouterTransport((router) => void routeMonitor(router, monitor, { invokeCallback })),
    );
    await body(client, (name, fields) =>
      client.registerResource({ type: "test:index:Thing", custom: true, name, ...fields }),
    );
  }, overrides);
}

const answering = (request, response) => (answer) => async (bytes) =>
  toBinary(response, create(response, await answer(fromBinary(request, bytes))));
const transforming = answering(TransformRequestSchema, TransformResponseSchema);
const hooking = answering(ResourceHookRequestSchema, ResourceHookResponseSchema);

test("a transform is shown every option, and the ones that it gives back take their place", async () => {
  const [stack, shown, urns] = [await Stack.with([{ name: "former" }]), [], {}];
  const change = transforming(({ options }) => {
    shown.push(options);
    const aliases = [{ alias: { case: "spec", value: { name: "former" } } }];
    const given = {
      dependsOn: [urns.b],
      deletedWith: urns.b,
      replaceWith: [urns.b],
      protect: true,
      retainOnDelete: true,
      aliases,
    };
    return {
      options: {
        ...given,
        additionalSecretOutputs: ["arn"],
        customTimeouts: { update: "2s" },
        hideDiff: ["y"],
        version: "2.0.0",
      },
    };
  });
  const same = {
    ignoreChanges: ["i"],
    replaceOnChanges: ["r"],
    additionalSecretOutputs: ["s"],
    customTimeouts: { create: "1m" },
    version: "1.0.0",
    pluginDownloadUrl: "https://example.test",
    deleteBeforeReplace: true,
    hooks: { afterUpdate: ["h"] },
  };
  const { errors } = await asSdk(stack, { change }, async (_, declare) => {
    for (const name of ["a", "b"]) urns[name] = (await declare(name)).urn;
    await declare("c", {
      ...same,
      dependencies: [urns.a],
      deletedWith: urns.a,
      hideDiffs: ["x"],
      transforms: [{ token: "change" }],
    });
  });
  expect(errors).toEqual([]);
  expect(shown).toMatchObject([{ ...same, dependsOn: [urns.a], deletedWith: urns.a, hideDiff: ["x"] }]);
  expect(shown[0].protect).toBeUndefined();
  const { ignoreChanges, extra, ...state } = stack.get("c");
  expect([ignoreChanges, extra]).toEqual([undefined, undefined]);
  expect(state).toMatchObject({
    id: "former-1",
    dependencies: [urns.b],
    deletedWith: urns.b,
    replaceWith: [urns.b],
    protect: true,
    retainOnDelete: true,
    additionalSecretOutputs: ["arn"],
    customTimeouts: { update: 2 },
    hideDiff: ["y"],
    provider: expect.stringContaining("default_2_0_0"),
  });
});

test("a resource's own transform sees what each value depends on, and can change that", async () => {
  const [stack, shown, urns] = [new Stack(), [], {}];
  const from = (name) => ({ [SIGNATURE]: OUTPUT_VALUE, value: 1, dependencies: [urns[name]] });
  const change = transforming(
    ({ properties }) => shown.push(properties) && { properties: { value: from("b") }, options: {} },
  );
  await asSdk(stack, { change }, async (_, declare) => {
    for (const name of ["a", "b"]) urns[name] = (await declare(name)).urn;
    await declare("c", {
      object: { value: 1 },
      dependencies: [urns.a],
      propertyDependencies: { value: { urns: [urns.a] } },
      transforms: [{ token: "change" }],
    });
  });
  expect(shown).toEqual([{ value: from("a") }]);
  expect(stack.get("c")).toMatchObject({
    inputs: { value: 1 },
    dependencies: [urns.b],
    propertyDependencies: { value: [urns.b] },
  });
});

test.each([
  [undefined, ["delete a-1", "create a-2"]],
  [false, ["create a-2", "delete a-1"]],
  [true, ["create a-2", "delete a-1"]],
])("the Node SDK's false for deleteBeforeReplace counts only if it was set: %s", async (given, expected) => {
  const stack = await Stack.with([{ name: "a" }]);
  const diff = async () => ({ changes: "some", replaces: ["value"], deleteBeforeReplace: true });
  const keep = transforming(() => ({ options: { deleteBeforeReplace: false } }));
  const set = given !== undefined && { deleteBeforeReplace: given, deleteBeforeReplaceDefined: true };
  const program = (_, declare) => declare("a", { ...set, transforms: [{ token: "keep" }] });
  const { calls } = await asSdk(
    stack,
    { keep },
    program,
    stack.tampered(() => ({ diff })),
  );
  expect(calls).toEqual(expected);
});

test("an answer that cannot be read fails the run, and nothing is made", async () => {
  const { errors, calls } = await asSdk(
    new Stack(),
    { garbled: () => Uint8Array.of(10, 99, 1) },
    async (client, declare) => {
      await client.registerStackTransform({ token: "garbled" });
      await declare("a");
    },
  );
  expect([errors, calls]).toMatchObject([[{ message: expect.stringContaining("A transform failed") }], []]);
});

test("a hook gets the options, its error may be ignored, and it cannot register after the program's end", async () => {
  const [stack, told, sdk] = [new Stack(), [], {}];
  const hook = hooking(async (request) => {
    told.push(request);
    return { error: request.oldOptions ? await sdk.declare("late").catch(({ rawMessage }) => rawMessage) : "" };
  });
  const program = (declares) => async (client, declare) => {
    sdk.declare = declare;
    await client.registerResourceHook({ name: "h", callback: { token: "hook" }, ignoreErrors: true });
    if (declares) await declare("a", { retainOnDelete: true, hooks: { afterCreate: ["h"], beforeDelete: ["h"] } });
    await client.signalAndWaitForShutdown({});
  };
  await asSdk(stack, { hook }, program(true));
  const { status, diagnostics } = await asSdk(stack, { hook }, program(false));
  const options = { retainOnDelete: true, hooks: { afterCreate: ["h"] } };
  expect(told).toMatchObject([
    { id: "a-1", newOptions: options, newOutputs: { arn: "arn:a-1" } },
    { oldOptions: options },
  ]);
  expect([status, diagnostics]).toMatchObject([
    "succeeded",
    [{ severity: "warning", message: expect.stringContaining("has stopped") }],
  ]);
});

test("a provider's wish for a refresh and the name that it is offered cross the wire", async () => {
  const [stack, offered] = [new Stack(), []];
  async function load(plugin) {
    const inner = await stack.cloud.host().load(plugin);
    const check = (request) => offered.push(request.autonaming) && inner.check(request);
    const served = { ...inner, check, handshake: { supportsPreview: true, supportsAutonaming: true } };
    const transport = createRouterTransport((router) =>
      router.service(
        ResourceProvider,
        providerService(async () => served),
      ),
    );
    return openProvider(
      (method, request) => createClient(ResourceProvider, transport)[method.localName](request),
      plugin,
    );
  }
  const up = (value) =>
    stack.up(
      [{ name: "a", inputs: { volatile: true, value } }],
      { config: { "pulumi:autonaming": { mode: "verbatim" } } },
      { providers: { load } },
    );
  await up(1);
  expect((await up(2)).calls).toEqual(["read a-1", "update a-1"]);
  expect((await up(2)).calls).toEqual(["read a-1"]);
  expect(stack.get("a").extra).toEqual({ refreshBeforeUpdate: true });
  expect(offered).toEqual(Array(3).fill({ mode: "enforce", proposedName: "a" }));
});
