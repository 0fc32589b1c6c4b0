// The projects about providers' settings, parameterized packages and components.
import assert from "node:assert/strict";
import { blind, contains, mapValues, reveal, secret } from "../../../src/model/values.ts";

/** The settings as the provider is sent them: open for its check, marked in Configure, and there as text too. */
const settings = (expected) => ({
  check({ wire, named }) {
    const without = ({ version, ...rest }) => rest;
    const { args, variables } = wire.get("Configure config_grpc_provider");
    assert.deepEqual(without(wire.get("CheckConfig config_grpc_provider").news), reveal(expected));
    assert.deepEqual(without(args), expected);
    for (const [key, value] of Object.entries(reveal(expected))) {
      const text = variables[`config-grpc:config:${key}`];
      assert.deepEqual(typeof value === "string" ? text : JSON.parse(text), value);
    }
    const isLeak = (value) => /^SECRET/.test(value);
    assert.ok(!contains(blind(named("config_grpc_provider")), isLeak), "a secret is in the state unmarked");
  },
});

const VALUE = "foo-bar-baz";
const pointsAt = ({ urn, id }, resource) => assert.deepEqual({ urn, id }, { urn: resource.urn, id: resource.id });

function checkCustoms({ allOf, named }, count) {
  const { urn, id } = named("default_13_3_7");
  const found = allOf("component:index:Custom").map(({ provider, outputs }) => ({ provider, outputs }));
  assert.deepEqual(found, Array(count).fill({ provider: `${urn}::${id}`, outputs: { value: VALUE } }));
  assert.equal(named("default").type, "pulumi:providers:pulumi");
  assert.equal(named("component1").outputs.value, VALUE);
  pointsAt(named("component1").outputs.ref, named("component1-child"));
}

function configured(outputs) {
  return { outputs, inputs: { ...outputs, __internal: { pluginDownloadURL: "http://example.com" } } };
}

export const PROVIDERS = {
  "l2-resource-config": {
    config: { "config:name": "hello" },
    count: 4,
    has: {
      prov: configured({
        name: "my config",
        pluginDownloadURL: "not the same as the pulumi resource option",
        version: "9.0.0",
      }),
      "default_9_0_0_http_/example.com": configured({ name: "hello", version: "9.0.0" }),
    },
  },
  "l2-provider-grpc-config": settings({
    ...{ string1: "", string2: "x", string3: "{}", int1: 0, int2: 42, num1: 0, num2: 42.42, bool1: true, bool2: false },
    ...{ listString1: [], listString2: ["", "foo"], listInt1: [1, 2] },
    ...{ mapString1: {}, mapString2: { key1: "value1", key2: "value2" }, mapInt1: { key1: 0, key2: 42 } },
    ...{ objString1: {}, objString2: { x: "x-value" }, objInt1: { x: 42 } },
  }),
  "l2-provider-grpc-config-secret": settings({
    ...mapValues({ string1: "SECRET", int1: 1234567890, num1: 123456.789, bool1: true }, secret),
    ...{ listString1: secret(["SECRET", "SECRET2"]), listString2: secret(["VALUE", "SECRET"]) },
    ...{ mapString2: { key1: "value1", key2: secret("SECRET") }, objString2: { x: secret("SECRET") } },
  }),
  "l2-provider-grpc-config-schema-secret": settings(
    mapValues(
      {
        ...{ secretString1: "SECRET", secretInt1: 16, secretNum1: 123456.789, secretBool1: true },
        ...{ listSecretString1: ["SECRET", "SECRET2"], mapSecretString1: { key1: "SECRET", key2: "SECRET2" } },
        objSecretString1: { secretX: "SECRET" },
      },
      secret,
    ),
  ),
  "l2-parameterized-resource": {
    outputs: { parameterValue: "HelloWorld", parameterValueFromComponent: "HelloWorldComponent" },
  },
  "l2-parameterized-resource-twice": {
    outputs: {
      ...{ parameterValue1: "HelloWorld", parameterValueFromComponent1: "HelloWorldComponent" },
      ...{ parameterValue2: "GoodbyeWorld", parameterValueFromComponent2: "GoodbyeWorldComponent" },
    },
  },
  "l2-extension-and-base-resource": {
    outputs: { parameterValue: "Hello", baseValue: "base" },
    has: { greeting: { type: "myext:index:Greeting" } },
  },
  "l2-extension-parameterized-resource": {
    outputs: {
      parameterValue: "Hello",
      parameterValueFromComponent: "HelloComponent",
      invokeGreeting: "Hello, Pulumi",
    },
    has: { greeting: { type: "myext:index:Greeting" } },
  },
  "l2-component-program-resource-ref": { count: 7, check: (view) => checkCustoms(view, 3) },
  "l2-component-component-resource-ref": {
    count: 9,
    check(view) {
      checkCustoms(view, 4);
      const { inputRef, outputRef } = view.named("component2").outputs;
      pointsAt(inputRef, view.named("component1-child"));
      pointsAt(outputRef, view.named("component2-child"));
    },
  },
  "l2-namespaced-provider": {
    count: 7,
    check({ typed }) {
      const { inputs, outputs } = typed("namespaced:index:Resource");
      assert.deepEqual([inputs.value, outputs], [true, inputs]);
      pointsAt(inputs.resourceRef, typed("component:index:Custom"));
    },
  },
  "l2-plain-component": {
    count: 4,
    has: {
      myComponent: { type: "plaincomponent:index:Component", outputs: { label: "my-resource" } },
      "myComponent-child": { type: "plaincomponent:index:Custom", outputs: { value: "my-resource" } },
    },
  },
  "provider-builtin-info-component": {
    count: 3,
    has: {
      res: { outputs: { organization: "organization", project: "provider-builtin-info-component", stack: "test" } },
    },
  },
  "provider-resource-component": {
    count: 6,
    echoed: { res: { value: true }, "res-child": { value: false } },
    check: ({ named, typed }) =>
      assert.equal(named("res-child").parent, typed("conformance-component:index:Simple").urn),
  },
};
