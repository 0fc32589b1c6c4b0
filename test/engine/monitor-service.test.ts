// pulumirpc.ResourceMonitor over a transport in memory, as a host with no sockets or files serves it.
import { Code, createClient, createRouterTransport } from "@connectrpc/connect";
import { expect, test } from "vitest";
import { ResourceMonitor } from "../../src/rpc/gen/pulumirpc/resource_pb.ts";
import { routeMonitor } from "../../src/rpc/monitor/service.ts";
import { Stack } from "./support.ts";

const clientOf = (monitor) =>
  createClient(
    ResourceMonitor,
    createRouterTransport((router) => routeMonitor(router, monitor)),
  );

test("a registration reaches the engine, and its outputs come back", async () => {
  const stack = new Stack();
  let answer;
  const { status } = await stack.withMonitor(async (monitor) => {
    const request = { type: "test:index:Thing", name: "a", custom: true, protect: true, object: { value: 1 } };
    answer = await clientOf(monitor).registerResource(request);
  });
  expect(status).toBe("succeeded");
  expect(answer).toMatchObject({ id: "a-1", object: { value: 1, arn: "arn:a-1" } });
  expect(stack.get("a")).toMatchObject({ urn: answer.urn, protect: true });
});

test("a run that has stopped is unavailable", async () => {
  let client;
  await new Stack().withMonitor(async (monitor) => {
    client = clientOf(monitor);
  });
  await expect(client.invoke({ tok: "test:index:echo" })).rejects.toMatchObject({ code: Code.Unavailable });
});
