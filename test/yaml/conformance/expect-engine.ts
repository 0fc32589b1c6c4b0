// The projects about whole runs: deletes, targets, failures and policies.
import assert from "node:assert/strict";
import { nameOf } from "../../../src/model/urn.ts";

const SIMPLE = { type: "simple:index:Resource" };
const UNRELATED = { count: 4, has: { targetOnly: SIMPLE, unrelated: { ...SIMPLE, dependencies: undefined } } };

const failing = {
  fails: /failed create/,
  each: ({ errors }) =>
    assert.ok(errors.some(({ urn, message }) => nameOf(urn ?? "") === "failing" && /failed create/.test(message))),
};

/** A run under a pack whose one policy objects, at `level`, to a resource that is `named` and whose value is true. */
function judged(level, objectedTo, named = ["res"]) {
  const analyze = ({ name, properties }) =>
    named.includes(name) && properties.value ? [{ policy: "off", level, message: "It is on" }] : [];
  return {
    policies: [{ name: "pack", version: "2.0.0", analyze }],
    fails: level === "mandatory" ? /It is on/ : undefined,
    each({ events }) {
      const violations = events.filter(({ kind }) => kind === "policy-violation");
      assert.deepEqual(
        violations.map(({ urn, level, policy, pack }) => [nameOf(urn), level, policy, pack]),
        objectedTo.map((name) => [name, level, "off", "pack"]),
      );
    },
  };
}

/** A run under a pack that sets the value. */
function remediated(value, expected) {
  const remediate = ({ type, properties }) =>
    type === SIMPLE.type && properties.value !== value ? [{ policy: "set", properties: { value } }] : [];
  return {
    policies: [{ name: "pack", remediate }],
    echoed: { res: { value } },
    each({ events }) {
      const remediations = events.filter(({ kind }) => kind === "policy-remediation");
      assert.deepEqual(
        remediations.map(({ urn, before, after }) => [nameOf(urn), before, after]),
        expected,
      );
    },
  };
}

export const ENGINE = {
  "l2-destroy": [
    { count: 4, has: { aresource: SIMPLE, other: SIMPLE } },
    { count: 3, has: { aresource: SIMPLE }, check: ({ result }) => assert.equal(result.counts.delete, 1) },
  ],
  "l2-engine-update-options": { options: { targets: ["**target**"] }, count: 3, has: { target: SIMPLE } },
  "l2-target-up-with-new-dependency": [UNRELATED, { ...UNRELATED, options: { targets: ["**targetOnly**"] } }],
  "l2-parallel-resources": {
    options: { parallel: 2 ** 31 - 1 },
    count: 5,
    check: ({ allOf }) => assert.equal(allOf("sync:index:Block").length, 3),
  },
  "l2-failed-create": failing,
  "l2-failed-create-continue-on-error": {
    ...failing,
    options: { continueOnError: true },
    count: 4,
    has: { independent: SIMPLE },
    check: ({ result }) => assert.deepEqual(result.counts, { create: 2 }),
  },
  // Of these two, the folder holds only the first of the two programs that Pulumi's test runs.
  "policy-config": judged("mandatory", ["res"]),
  "policy-stack-config": { ...judged("mandatory", ["res"]), config: { value: "false" } },
  "policy-enforcement-config": [judged("advisory", ["res"]), judged("mandatory", ["res"]), judged("disabled", [])],
  "policy-remediate": [remediated(false, [["res", { value: true }, { value: false }]]), remediated(true, [])],
  "policy-config-schema": [
    { ...judged("advisory", [], []), fails: /names/ },
    judged("advisory", [], ["resN"]),
    judged("advisory", ["resY"], ["resY"]),
  ],
};
