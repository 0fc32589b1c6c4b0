import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { toPulumiDeployment, writeDeployment } from "../../src/formats/deployment.ts";
import { checkSize } from "../../src/formats/limits.ts";
import { readDeployment } from "../../src/formats/read-deployment.ts";
import { decodeText } from "../../src/formats/text.ts";
import { SECRET, SIGNATURE } from "../../src/model/values.ts";
import { applyEdit } from "../../src/state/edits.ts";
import { failure, fixture, nest, plaintext, thing, urn } from "./support.ts";

const state = (deployment, top = {}) => ({ version: 3, deployment, ...top });
const read = (json) => readDeployment(JSON.stringify(json, null, 2), "s.json");
const roundTrip = (json) => JSON.parse(writeDeployment(structuredClone(read(json)), { showSecrets: true }));

describe("a round trip", () => {
  it("gives Pulumi's export again", () => {
    const text = fixture("export.json");
    expect(JSON.parse(writeDeployment(readDeployment(text)))).toEqual(JSON.parse(text));
  });

  it("reads a file backend's checkpoint, whose fields are capitalised", () => {
    const document = readDeployment(fixture("checkpoint.json"));
    const { Stack, Latest } = JSON.parse(fixture("checkpoint.json")).checkpoint;
    expect(document.snapshot.resources).toHaveLength(3);
    expect(toPulumiDeployment(document).deployment).toEqual(Latest);
    const again = readDeployment(writeDeployment(document));
    expect(toPulumiDeployment(again, { form: "checkpoint" }).checkpoint).toEqual({ stack: Stack, latest: Latest });
  });

  it("keeps unknown fields at every level, and a state that fails the integrity check", () => {
    const child = thing("child", {
      parent: urn("parent"),
      future: { a: plaintext(1) },
      customTimeouts: { create: 1, read: 2 },
    });
    const json = state(
      {
        manifest: { time: "t", plugins: [] },
        secrets_providers: { type: "cloud", state: { url: "u" }, more: 1 },
        resources: [child, thing("parent"), thing("parent")],
        pending_operations: [{ type: "creating", resource: thing("next"), note: 1 }],
        metadata: {},
      },
      { signature: "s" },
    );
    expect(roundTrip(json)).toEqual(json);
  });

  it("keeps every spelling of an empty field, and any JSON in properties", () => {
    const spelled = (...values) => fc.constantFrom(null, ...values);
    const resource = fc.record(
      {
        urn: fc.constant(urn("a")),
        type: fc.constant("t"),
        custom: spelled(true, false),
        protect: spelled(true, false),
        id: spelled("", "i"),
        inputs: fc.oneof(spelled({}), fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }))),
        dependencies: spelled([], ["x"]),
        propertyDependencies: spelled({}, { a: null }, { a: [], ["__proto__"]: ["x"] }),
        customTimeouts: spelled({}, { create: 0 }, { delete: 5 }),
        replacementTrigger: spelled(0, false, "x"),
        constructor: fc.jsonValue({ maxDepth: 1 }),
      },
      { requiredKeys: ["urn", "type"] },
    );
    const deployment = fc.record(
      {
        resources: fc.oneof(spelled(), fc.array(resource, { maxLength: 3 })),
        pending_operations: spelled([]),
        secrets_providers: spelled({}),
      },
      { requiredKeys: [] },
    );
    fc.assert(
      fc.property(deployment, (body) => {
        expect(roundTrip(state(body))).toEqual(JSON.parse(JSON.stringify(state(body))));
      }),
      { seed: 4, numRuns: 300 },
    );
  });

  it("drops a spelling once the field changes", () => {
    const document = read(state({ resources: [thing("a", { protect: false })] }));
    const snapshot = applyEdit(document.snapshot, { kind: "protect", urn: urn("a") });
    expect(toPulumiDeployment({ ...document, snapshot }).deployment.resources[0].protect).toBe(true);
  });

  it("keeps our own marks: the simulation's, and an operation's ID", () => {
    const resources = [{ ...thing("a"), inputs: {}, outputs: {}, key: 7 }];
    const pending = [{ id: "op-1", type: "deleting", resource: resources[0], key: 7 }];
    const again = readDeployment(writeDeployment({ snapshot: { resources, pending }, simulated: true }));
    expect(again).toMatchObject({ simulated: true, snapshot: { pending: [{ id: "op-1", key: 0 }] } });
  });

  it("writes no open secret unless asked", () => {
    expect(failure(() => writeDeployment(readDeployment(fixture("export-plaintext.json")))).code).toBe(
      "passphrase-required",
    );
  });
});

describe("versions", () => {
  it.each([1, 2])("upgrades version %i, where every input depends on every dependency", (version) => {
    const old = thing("b", { inputs: { x: 1 }, dependencies: [urn("a")], defaults: { y: 2 } });
    const json = roundTrip(state({ resources: [thing("a"), old] }, { version }));
    expect(json.version).toBe(3);
    expect(json.deployment.resources).toEqual([thing("a"), { ...old, propertyDependencies: { x: [urn("a")] } }]);
  });

  it("writes version 4 only while a feature needs it", () => {
    const document = read(state({ resources: [thing("a")] }));
    const edit = (from, kind) =>
      writeDeployment({ ...from, snapshot: applyEdit(from.snapshot, { kind, urn: urn("a") }) });
    const tainted = edit(document, "taint");
    expect(JSON.parse(tainted)).toMatchObject({ version: 4, features: ["taint"] });
    expect(JSON.parse(edit(readDeployment(tainted), "untaint"))).toEqual(state({ resources: [thing("a")] }));
  });

  it("warns of a feature that it only carries", () => {
    const json = state(
      { resources: [thing("a", { extensionRef: "x" })] },
      { version: 4, features: ["extensionParameterization"] },
    );
    expect(read(json).warnings).toEqual([expect.stringContaining('"extensionParameterization"')]);
    expect(roundTrip(json)).toEqual(json);
  });
});

describe("a bad file", () => {
  const withInputs = (inputs) => state({ resources: [thing("a", { inputs })] });

  it.each([
    [state({}, { version: 5 }), "newer-format", /s.json:2:14: version: 5 is newer/],
    [state({}, { version: "3" }), "invalid-file", /version: a number is expected, not a string/],
    [state({}, { version: 4, features: ["warp"] }), "unsupported", /does not support: warp/],
    [state({}, { stackstep: { version: 2 } }), "newer-format", /newer Stackstep/],
    [{ latest: {} }, "invalid-file", /no version/],
    [{ name: "x", version: 3 }, "invalid-file", /not a Pulumi state/],
    [[], "invalid-file", /not a list/],
    [state({ resources: {} }), "invalid-file", /s.json:4:18: deployment.resources: a list is expected/],
    [
      state({ resources: [thing("a"), { type: "t" }] }),
      "invalid-file",
      /:11:7: deployment.resources\[1\].urn: a string is missing/,
    ],
    [state({ resources: [thing("a", { dependencies: [1] })] }), "invalid-file", /:11:11: .*dependencies\[0\]/],
    [state({ resources: [thing("a", { protect: "yes" })] }), "invalid-file", /protect: true or false/],
    [state({ pending_operations: [{ type: "x", resource: thing("a") }] }), "unsupported", /not one of creating/],
    [withInputs({ s: { [SIGNATURE]: SECRET } }), "invalid-file", /inputs.s: a secret needs/],
    [withInputs({ s: { [SIGNATURE]: SECRET, plaintext: "hunter2" } }), "invalid-file", /^(?!.*hunter2).*not JSON/],
    [withInputs({ deep: nest(201) }), "limit-exceeded", /deeper than 200/],
    [withInputs({ deep: plaintext(nest(201)) }), "limit-exceeded", /deeper than 200/],
  ])("is refused with the place and the cause (%#)", (json, code, message) => {
    expect(failure(() => read(json))).toMatchObject({ code, message: expect.stringMatching(message) });
  });

  it.each([
    ["", /is empty/],
    ['{"a": 1,\n}', /:2:1: a comma comes before }/],
    ['{"a": [1,]}', /:1:10: a comma comes before ]/],
    ['{"a": 1\n "b": 2}', /:2:2: a comma or } is expected/],
    ['{\n// note\n"a": 1}', /:2:1: JSON has no comments/],
    ['{\n<<<<<<< HEAD\n"a": 1}', /merge conflict/],
    ['{"a": "hunter2\n"}', /^(?!.*hunter2).*line break/],
    ["{} {}", /:1:4: more text follows/],
    ["[".repeat(1_000_000), /deeper than 200/],
    [JSON.stringify(withInputs({ n: 1 })).replace(":1}", ":1e999}"), /too large/],
  ])("that is not JSON is refused at its line (%#)", (text, message) => {
    expect(failure(() => readDeployment(text)).message).toMatch(message);
  });

  it("is refused wherever it is cut", () => {
    const text = fixture("export.json").trim();
    for (let end = 1; end < text.length; end += 7) {
      expect(failure(() => readDeployment(text.slice(0, end)))).toMatchObject({ code: "invalid-file", range: {} });
    }
    expect(failure(() => readDeployment(text.slice(0, 100))).message).toMatch(/cut short/);
  });

  it("is accepted up to the limits", () => {
    const json = withInputs({ deep: nest(200), hidden: plaintext(nest(200)) });
    expect(roundTrip(json)).toEqual(json);
    expect(() => checkSize(256 * 2 ** 20, "f")).not.toThrow();
    expect(failure(() => checkSize(401 * 2 ** 20, "f")).code).toBe("limit-exceeded");
    const many = JSON.stringify(state({ resources: new Array(500_001).fill(0) }));
    expect(failure(() => readDeployment(many)).code).toBe("limit-exceeded");
  });
});

describe("text", () => {
  const utf16be = (text) => Buffer.from(text, "utf16le").swap16();
  it("is the same in each encoding that editors save", () => {
    for (const text of ["{é}", "\uFEFF{é}"]) {
      for (const input of [text, Buffer.from(text), Buffer.from(text, "utf16le"), utf16be(text)]) {
        expect(decodeText(input)).toBe("{é}");
      }
    }
  });

  it("is refused in another, at its line", () => {
    expect(() => decodeText(Buffer.from("a\né", "latin1"), "f")).toThrow("f is not valid UTF-8 text at line 2");
    expect(() => decodeText(Uint8Array.of(0x1f, 0x8b, 8), "f")).toThrow(/gzip/);
  });
});
