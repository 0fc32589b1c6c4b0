import { describe, expect, it } from "vitest";
import { fromPulumiEvent, readEventLog, toPulumiEvent } from "../../src/formats/events.ts";
import { DIFF_KINDS } from "../../src/model/steps.ts";
import { BLINDED, secret } from "../../src/model/values.ts";
import { failure, plaintext, thing, urn } from "./support.ts";

const head = { sequence: 3, timestamp: 1700000000 };
const position = { line: 1, column: 2, offset: 1 };
const range = { file: "Pulumi.yaml", start: position, end: position };
const pack = { pack: "k", packVersion: "1" };
const theirPack = { policyPackName: "k", policyPackVersion: "1", policyPackVersionTag: "1" };
const origin = { ...pack, urn: urn("a"), policy: "p" };
const theirOrigin = { ...theirPack, resourceUrn: urn("a"), policyName: "p", color: "never" };
const state = thing("a", { inputs: { x: 1 }, outputs: {} });
const step = { op: "create", urn: urn("a"), type: state.type, new: state, logical: true };
const metadata = { ...step, old: null, new: { ...state, parent: "", provider: "" }, detailedDiff: null, provider: "" };
const progress = { type: "plugin-download", id: "i", message: "m", total: 9, done: false };

const KINDS = [
  [{ kind: "cancel" }, { cancelEvent: {} }],
  [{ kind: "stdout", message: "m\n" }, { stdoutEvent: { message: "m\n", color: "never" } }],
  [
    { kind: "diagnostic", severity: "error", message: "m", urn: urn("a"), code: "protected", range },
    {
      diagnosticEvent: {
        severity: "error",
        message: "m\n",
        urn: urn("a"),
        color: "never",
        stackstep: { code: "protected", range },
      },
    },
  ],
  [{ kind: "start-debugging", config: { port: 1 } }, { startDebuggingEvent: { config: { port: 1 } } }],
  [
    { kind: "policy-violation", ...origin, message: "m", level: "mandatory" },
    { policyEvent: { ...theirOrigin, message: "m\n", enforcementLevel: "mandatory" } },
  ],
  [
    { kind: "policy-remediation", ...origin, before: { a: 1 }, after: { a: 2 } },
    { policyRemediationEvent: { ...theirOrigin, before: { a: 1 }, after: { a: 2 } } },
  ],
  [{ kind: "policy-load" }, { policyLoadEvent: {} }],
  [
    { kind: "policy-remediate-summary", ...pack, urn: urn("a"), failed: ["p"] },
    { policyRemediateSummaryEvent: { ...theirPack, resourceUrn: urn("a"), failed: ["p"] } },
  ],
  [
    { kind: "policy-analyze-summary", ...pack, urn: urn("a"), passed: ["q"], failed: ["p"] },
    { policyAnalyzeSummaryEvent: { ...theirPack, resourceUrn: urn("a"), passed: ["q"], failed: ["p"] } },
  ],
  [{ kind: "policy-stack-summary", ...pack }, { policyAnalyzeStackSummaryEvent: theirPack }],
  [{ kind: "error", message: "m" }, { errorEvent: { error: "m" } }],
  [
    {
      kind: "summary",
      counts: {},
      durationSeconds: 0,
      maybeCorrupt: false,
      policyPacks: {},
      preview: false,
      result: "failed",
    },
    {
      summaryEvent: {
        resourceChanges: {},
        durationSeconds: 0,
        maybeCorrupt: false,
        PolicyPacks: {},
        isPreview: false,
        result: "failed",
      },
    },
  ],
  [{ kind: "prelude", config: { "a:b": "c" } }, { preludeEvent: { config: { "a:b": "c" } } }],
  [
    { kind: "summary", counts: { create: 1 }, durationSeconds: 2, maybeCorrupt: false, policyPacks: { k: "1" } },
    {
      summaryEvent: {
        resourceChanges: { create: 1 },
        durationSeconds: 2,
        maybeCorrupt: false,
        PolicyPacks: { k: "1" },
      },
    },
  ],
  [{ kind: "resource-pre", step, planning: true }, { resourcePreEvent: { metadata, planning: true } }],
  [{ kind: "resource-outputs", step, planning: false }, { resOutputsEvent: { metadata } }],
  [{ kind: "operation-failed", step, status: 1, steps: 2 }, { resOpFailedEvent: { metadata, status: 1, steps: 2 } }],
  [{ kind: "progress", ...progress, completed: 4 }, { progressEvent: { ...progress, received: 4 } }],
];

const pre = (fields) => ({ ...head, resourcePreEvent: { metadata: { ...metadata, ...fields } } });

describe("an event", () => {
  it.each(KINDS)("converts both ways: $kind", (ours, theirs) => {
    expect(toPulumiEvent({ ...head, ...ours })).toStrictEqual({ ...head, ...theirs });
    expect(fromPulumiEvent({ ...head, ...theirs })).toMatchObject({ ...head, ...ours });
    expect(toPulumiEvent(fromPulumiEvent({ ...head, ...theirs }))).toStrictEqual({ ...head, ...theirs });
  });

  it.each(DIFF_KINDS)("keeps the detailed diff kind %s", (kind) => {
    const json = pre({ detailedDiff: { "a.b": { diffKind: kind, inputDiff: true } } });
    expect(fromPulumiEvent(json).step.detailedDiff).toEqual({ "a.b": { kind, inputDiff: true } });
    expect(toPulumiEvent(fromPulumiEvent(json))).toEqual(json);
  });

  it("carries reasons and dependencies beside Pulumi's fields", () => {
    const reason = { kind: "inputs-changed", causes: [{ path: "x", from: [{ urn: urn("b"), output: "id" }] }] };
    const own = { reason, ignored: ["y"], source: { range } };
    const event = {
      ...head,
      kind: "resource-pre",
      planning: false,
      step: { ...step, ...own, new: { ...state, dependencies: [urn("b")] } },
    };
    const json = toPulumiEvent(event);
    expect(json).toEqual(pre({ stackstep: own, new: { ...metadata.new, stackstep: { dependencies: [urn("b")] } } }));
    expect(fromPulumiEvent(json)).toEqual(event);
  });

  it("keeps unknown fields and other spellings", () => {
    const { detailedDiff: _, ...older } = metadata;
    for (const json of [
      {
        ...head,
        future: 1,
        cancelEvent: null,
        resOutputsEvent: { a: 1, metadata: { ...older, b: 2, keys: [], new: { urn: "u", c: 3, inputs: null } } },
      },
      {
        diagnosticEvent: {
          prefix: "p: ",
          message: "<{%reset%}>m",
          color: "raw",
          severity: "info#err",
          ephemeral: true,
          streamID: 2,
        },
      },
      { ...head, policyEvent: { policyName: "p" } },
      pre({ stackstep: { later: true } }),
    ]) {
      expect(toPulumiEvent(fromPulumiEvent(json))).toStrictEqual(json);
    }
  });

  it("loses its colour codes", () => {
    const event = fromPulumiEvent({
      ...head,
      diagnosticEvent: { message: "\x1b[31m<{%fg 1%}>red\x1b[0m\n", severity: "info" },
    });
    expect(event.message).toBe("red");
    expect(toPulumiEvent(event).diagnosticEvent.message).toBe("<{%fg 1%}>red\n");
    expect(
      toPulumiEvent({ ...head, kind: "diagnostic", severity: "info", message: "\x1b[1mb" }).diagnosticEvent.message,
    ).toBe("b\n");
  });

  it("has its secrets blinded unless they are asked for", () => {
    const event = fromPulumiEvent(pre({ new: { ...metadata.new, inputs: { x: plaintext("s") } } }));
    expect(event.step.new.inputs.x).toEqual(secret("s"));
    const written = (options) => toPulumiEvent(event, options).resourcePreEvent.metadata.new.inputs.x;
    expect(written()).toEqual(BLINDED);
    expect(written({ showSecrets: true })).toEqual(plaintext("s"));
  });

  it.each([
    [{ ...head, warpEvent: {} }, "unsupported", /"warpEvent" is an unknown kind/],
    [pre({ op: "warp" }), "unsupported", /metadata.op: "warp"/],
    [pre({ detailedDiff: { a: { diffKind: "warp" } } }), "unsupported", /detailedDiff.a.diffKind/],
    [pre({ keys: "a" }), "invalid-file", /metadata.keys: a list is expected, not a string/],
    [pre({ old: 1 }), "invalid-file", /metadata.old: an object/],
    [pre({ stackstep: { reason: { kind: "cascade" } } }), "invalid-file", /reason.urn: a string is missing/],
    [{ ...head, resOutputsEvent: {} }, "invalid-file", /metadata: an object is missing/],
    [{ sequence: "1", cancelEvent: {} }, "invalid-file", /sequence: a number/],
    [{ cancelEvent: {}, preludeEvent: {} }, "invalid-file", /both/],
    [{ version: 3, deployment: {} }, "invalid-file", /not an engine event/],
    [null, "invalid-file", /not null/],
  ])("that is malformed is an error (%#)", (json, code, message) => {
    expect(failure(() => fromPulumiEvent(json))).toMatchObject({ code, message: expect.stringMatching(message) });
  });

  it("of an unknown kind is not written", () => {
    expect(failure(() => toPulumiEvent({ ...head, kind: "warp" })).code).toBe("unsupported");
  });
});

describe("a log", () => {
  const line = JSON.stringify(pre({}));
  const rough = `${line}\r\n\r\n{"sequence":4,"warpEvent":{}}\r\n${line}\r\n${line.slice(0, 50)}`;

  it("skips unknown kinds and a torn last line for a viewer, with notices", () => {
    const { events, notices } = readEventLog(rough, { name: "log" });
    expect(events).toHaveLength(2);
    expect(notices).toEqual([
      expect.stringMatching(/log:3:1: "warpEvent"/),
      expect.stringMatching(/log:5:\d+: .*cut short/),
    ]);
  });

  it("refuses them for a converter, and damage in the middle for both", () => {
    expect(() => readEventLog(rough, { name: "log", strict: true })).toThrow(/log:3:1/);
    expect(() => readEventLog(`${line}\n{"a\n${line}`, { name: "log" })).toThrow(/log:2:/);
  });

  it("may be one JSON list", () => {
    for (const json of [[pre({})], { events: [pre({})] }]) {
      expect(readEventLog(JSON.stringify(json, null, 2))).toEqual(readEventLog(line));
    }
  });
});
