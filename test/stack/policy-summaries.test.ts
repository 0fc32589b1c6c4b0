import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../../src/entries/gateway.ts";
import { dev, failure, profile, program, realStack, urnOf } from "./support.ts";

const summariesIn = (events, urn) =>
  events
    .filter((event) => "passed" in event && event.urn === urn)
    .map(({ kind, passed, failed }) => [kind, passed, failed]);

test("each stage of a pack says which policies passed and failed, and history keeps the failures", async () => {
  const { stack } = await realStack();
  const pack = {
    name: "tidy",
    policyNames: { resource: ["sized", "named", "elsewhere"], stack: ["few"] },
    remediate: ({ urn }) => (urn === urnOf("a") ? [{ policy: "sized", properties: { size: 1 } }] : []),
    analyze: ({ urn }) => [
      { policy: "elsewhere", level: "disabled", message: "" },
      ...(urn === urnOf("a") ? [{ policy: "named", level: "advisory", message: "Too short" }] : []),
    ],
    analyzeStack: () => [],
  };
  const events = [];
  await stack.up({ program: program({ a: {}, b: {} }), policies: [pack], onEvent: (event) => events.push(event) });
  expect(summariesIn(events, urnOf("a"))).toEqual([
    ["policy-remediate-summary", ["elsewhere", "named"], ["sized"]],
    ["policy-analyze-summary", ["sized"], ["named"]],
  ]);
  expect(summariesIn(events, undefined)).toEqual([["policy-stack-summary", ["few"], []]]);
  const kept = (await stack.getUpdate(1)).events;
  expect(kept.filter((event) => "passed" in event).map(({ urn }) => urn)).toEqual([urnOf("a"), urnOf("a")]);
});

test("a run's summary says whether it was a preview, and how it ended", async () => {
  const { stack } = await realStack();
  const summaries = [];
  const onEvent = ({ kind, preview, result }) => kind === "summary" && summaries.push([preview, result]);
  await stack.preview({ program: program({ a: {} }), onEvent });
  await failure(stack.up({ program: () => Promise.reject(new Error("Broken")), onEvent }));
  expect(summaries).toEqual([
    [true, "succeeded"],
    [false, "failed"],
  ]);
});

test("a pack on Pulumi's SDK names its policies, and those that do not apply", async () => {
  const policyPacks = [fileURLToPath(new URL("../gateway/fixtures/policy-pack", import.meta.url))];
  const { url, token, close } = await startGateway({ policyPacks });
  onTestFinished(close);
  const stack = await profile()
    .tab()
    .selectStack({ ...dev, connection: { gateway: { url, token } } });
  const events = [];
  await stack.preview({ program: program({}), onEvent: (event) => events.push(event) });
  expect(summariesIn(events, "urn:pulumi:dev::shop::pulumi:pulumi:Stack::shop-dev")).toEqual([
    ["policy-remediate-summary", ["final-newline", "no-forbidden-word"], []],
    ["policy-analyze-summary", ["no-forbidden-word"], []],
  ]);
  expect(summariesIn(events, undefined)).toEqual([["policy-stack-summary", [], ["count"]]]);
});
