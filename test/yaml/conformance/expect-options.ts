// The projects about a resource's options.
import assert from "node:assert/strict";
import { nameOf } from "../../../src/model/urn.ts";
import { mapValues, secret } from "../../../src/model/values.ts";
import { each } from "./expect-values.ts";

/** One field of each resource, where `undefined` is unset or empty. */
const field = (key, byName) => mapValues(byName, (value) => ({ [key]: value }));
const urnIn = (option, name) => `urn:pulumi:test::l2-resource-option-${option}::simple:index:Resource::${name}`;

const servedBy =
  (providers) =>
  ({ providerOf }) =>
    assert.deepEqual(
      mapValues(providers, (_, name) => nameOf(providerOf(name).urn)),
      providers,
    );
const underDefault = (count, has) => ({ count, has, check: servedBy(mapValues(has, () => "default_2_0_0")) });

const timeouts = (createTimeout, seconds) => ({
  config: { createTimeout },
  count: 9,
  has: field("customTimeouts", {
    ...{ noTimeouts: undefined, createOnly: { create: 300 }, updateOnly: { update: 600 }, deleteOnly: { delete: 180 } },
    ...{ readOnly: { read: 540 }, configTimeout: { create: seconds } },
    allTimeouts: { create: 120, update: 240, delete: 60, read: 300 },
  }),
});

const triggers = (text, list) =>
  underDefault(
    8,
    field("replacementTrigger", {
      ...{ replacementTrigger: text, notReplacementTrigger: undefined },
      ...{ unknownReplacementTrigger: "hellohello", secretReplacementTrigger: secret(list) },
    }),
  );

const [CREATE_FIRST, DELETE_FIRST] = [
  ["create-replacement", "replace", "delete-replaced"],
  ["delete-replaced", "replace", "create-replacement"],
];
const steps =
  (expected) =>
  ({ stepsOf }) =>
    assert.deepEqual(
      mapValues(expected, (_, name) => stepsOf(name)),
      expected,
    );

export const OPTIONS = {
  "l2-resource-option-protect": underDefault(
    5,
    field("protect", { protected: true, unprotected: undefined, defaulted: undefined }),
  ),
  "l2-resource-option-retain-on-delete": underDefault(
    5,
    field("retainOnDelete", { retainOnDelete: true, notRetainOnDelete: undefined, defaulted: undefined }),
  ),
  "l2-resource-option-deleted-with": underDefault(
    5,
    field("deletedWith", {
      target: undefined,
      deletedWith: urnIn("deleted-with", "target"),
      notDeletedWith: undefined,
    }),
  ),
  "l2-resource-option-replace-with": underDefault(
    5,
    field("replaceWith", {
      target: undefined,
      replaceWith: [urnIn("replace-with", "target")],
      notReplaceWith: undefined,
    }),
  ),
  "l2-resource-option-depends-on": {
    count: 4,
    has: field("dependencies", { noDependsOn: undefined, withDependsOn: [urnIn("depends-on", "noDependsOn")] }),
  },
  "l2-resource-option-hide-diffs": {
    count: 4,
    has: field("hideDiff", { hideDiffs: ["value"], notHideDiffs: undefined }),
  },
  "l2-resource-option-import": { count: 4, has: field("importID", { import: "fakeID123", notImport: undefined }) },
  "l2-resource-option-ignore-changes": {
    count: 5,
    has: field("ignoreChanges", {
      receiverIgnore: ["details[0].key"],
      mapIgnore: ['tags["env"]', 'tags["with.dot"]', 'tags["with escaped \\""]'],
      noIgnore: undefined,
    }),
  },
  "l2-resource-option-additional-secret-outputs": {
    count: 4,
    has: {
      withSecret: { additionalSecretOutputs: ["value"], outputs: { value: secret(true) } },
      withoutSecret: { additionalSecretOutputs: undefined, outputs: { value: true } },
    },
  },
  "l2-resource-option-custom-timeouts": [timeouts("7m", 420), timeouts("1h", 3600), timeouts(".2m", 12)],
  "l2-resource-option-env-var-mappings": {
    count: 2,
    check: ({ named }) =>
      assert.deepEqual(named("prov").inputs.__internal?.envVarMappings, {
        MY_VAR: "PROVIDER_VAR",
        OTHER_VAR: "TARGET_VAR",
      }),
  },
  "l2-resource-option-alias": [
    { count: 9 },
    {
      count: 8,
      has: {
        ...field("parent", each(["aliasURN", "aliasNoParent", "aliasParent"], urnIn("alias", "parent"))),
        aliasType: { type: "simple:index:Resource" },
      },
      check({ result, named, typed }) {
        assert.equal(result.counts.create ?? 0, 0);
        assert.equal(named("parent").parent, typed("pulumi:pulumi:Stack").urn);
      },
    },
  ],
  "l2-resource-option-delete-before-replace": [
    { count: 4 },
    { count: 4, each: steps({ withOption: DELETE_FIRST, withoutOption: CREATE_FIRST }) },
  ],
  "l2-resource-option-replace-on-changes": [
    { count: 10 },
    {
      count: 10,
      each: steps({
        ...each(["schemaReplace", "optionReplace", "bothReplaceValue", "bothReplaceProp"], CREATE_FIRST),
        ...each(["wrongPropChange", "multiplePropReplace"], CREATE_FIRST),
        ...{ regularUpdate: ["update"], noChange: ["same"] },
      }),
    },
  ],
  "l2-resource-option-replacement-trigger": [
    triggers("test", [1, 2, 3]),
    {
      ...triggers("test2", [3, 2, 1]),
      each: ({ result, stepsOf }) =>
        steps({
          unknownReplacementTrigger: result.preview ? CREATE_FIRST : ["same"],
          secretReplacementTrigger: CREATE_FIRST,
        })({ stepsOf }),
    },
  ],
  "l2-resource-option-version": {
    count: 6,
    has: field("outputs", { withV2: { value: true }, withV26: { value: false }, withDefault: { value: true } }),
    check: servedBy({ withV2: "default_2_0_0", withV26: "default_26_0_0", withDefault: "default_26_0_0" }),
  },
  "l2-resource-option-version-sdk": { count: 3, check: servedBy({ withV2: "default_2_0_0" }) },
  "l2-resource-option-plugin-download-url": {
    count: 8,
    check({ providerOf }) {
      assert.equal(providerOf("withDefaultURL"), providerOf("withExplicitDefaultURL"));
      for (const n of [1, 2]) {
        const { pluginDownloadURL } = providerOf(`withCustomURL${n}`).inputs.__internal;
        assert.equal(pluginDownloadURL, `https://custom.pulumi.test/provider${n}`);
      }
    },
  },
  "l2-resource-parent-inheritance": {
    count: 10,
    has: {
      ...each(["parent2", "child2"], { protect: true, retainOnDelete: true }),
      ...each(["child3", "orphan2"], { protect: undefined, retainOnDelete: undefined }),
    },
    check: servedBy({ parent1: "provider", child1: "provider", orphan1: "default_2_0_0" }),
  },
  "l2-resource-provider-inheritance": {
    check: servedBy({
      ...{ parent1: "provider", child1: "provider", child2: "default_2_0_0" },
      ...{ parent2: "default_7_0_0", child3: "default_7_0_0" },
    }),
  },
  "l2-explicit-provider": { count: 3, echoed: { res: { value: true } }, check: servedBy({ res: "prov" }) },
  "l2-explicit-providers": { count: 6, check: servedBy({ "list-child": "explicit", "map-child": "explicit" }) },
  "l2-explicit-parameterized-provider": {
    count: 3,
    outputs: { parameterValue: "Goodbye World" },
    check: servedBy({ res: "prov" }),
  },
};
