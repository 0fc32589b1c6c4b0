// Exchanges each of our messages, with every field set, with the classes that Pulumi generates from its own files.
import { createRequire } from "node:module";
import { create, fromBinary, ScalarType, toBinary } from "@bufbuild/protobuf";
import { nestedTypes } from "@bufbuild/protobuf/reflect";
import { describe, expect, test } from "vitest";
import { file_pulumirpc_analyzer } from "../../src/rpc/gen/pulumirpc/analyzer_pb.ts";
import { file_pulumirpc_callback } from "../../src/rpc/gen/pulumirpc/callback_pb.ts";
import { file_pulumirpc_common } from "../../src/rpc/gen/pulumirpc/common_pb.ts";
import { file_pulumirpc_engine } from "../../src/rpc/gen/pulumirpc/engine_pb.ts";
import { file_pulumirpc_provider } from "../../src/rpc/gen/pulumirpc/provider_pb.ts";
import { file_pulumirpc_resource } from "../../src/rpc/gen/pulumirpc/resource_pb.ts";

const require = createRequire(import.meta.url);
const load = (names, suffix) => Object.assign({}, ...names.map((n) => require(`@pulumi/pulumi/proto/${n}_${suffix}`)));
const classes = load(["alias", "analyzer", "callback", "engine", "errors", "plugin", "provider", "resource"], "pb");
const services = load(["analyzer", "callback", "engine", "provider", "resource"], "grpc_pb");

const files = [
  file_pulumirpc_analyzer,
  file_pulumirpc_callback,
  file_pulumirpc_common,
  file_pulumirpc_engine,
  file_pulumirpc_provider,
  file_pulumirpc_resource,
];
/** Pulumi added these after the SDK that is installed, which takes the last for the provider's `InvokeResponse`. */
const NEWER_TYPES = ["DeploymentInfo", "ResourceMonitorFeature", "ResourceInvokeResponse"];
const types = files.flatMap((file) => [...nestedTypes(file)]).filter(({ name }) => !NEWER_TYPES.includes(name));
/** These stand for nested messages of Pulumi's, and are checked wherever a field has them. */
const SHARED = ["UrnList", "CustomTimeouts", "ResourceHooksBinding", "ResourceOptions"];
/** And these fields. */
const NEWER = {
  "pulumirpc.RegisterResourceResponse.unknown": 8,
  "pulumirpc.ResourceInvokeRequest.depends_on": 13,
  "pulumirpc.ResourceInvokeRequest.parent": 15,
  "pulumirpc.CustomTimeouts.read": 4,
  "pulumirpc.ReadRequest.timeout": 10,
  "pulumirpc.RegisterPackageRequest.extension": 6,
  "pulumirpc.ResourceOptions.parent": 21,
  "pulumirpc.ResourceHookRequest.old_options": 9,
  "pulumirpc.ResourceHookRequest.new_options": 10,
  "pulumirpc.ErrorHookRequest.old_options": 10,
  "pulumirpc.ErrorHookRequest.new_options": 11,
  "pulumirpc.RegisterResourceHookRequest.ignore_errors": 4,
};
const fieldsOf = (type) => type.fields.filter(({ name, number }) => NEWER[`${type.typeName}.${name}`] !== number);
const nameOf = (type) => type.typeName.replace("pulumirpc.", "");
const theirs = (type) =>
  nameOf(type)
    .split(".")
    .reduce((outer, name) => outer[name], classes);

const STRUCT = { text: "é☃", number: -1.5, yes: true, nothing: null, list: [1, [2], { a: "b" }], empty: {} };

function sampleOf(field, variant) {
  if (field.enum) return field.enum.values.at(-1).number;
  if (field.message?.name === "Struct") return { ...STRUCT, field: field.name };
  if (field.message?.name === "Value") return { kind: { case: "stringValue", value: field.name } };
  if (field.message) return sample(field.message, variant);
  if (field.scalar === ScalarType.STRING) return `${field.name} ☃`;
  if (field.scalar === ScalarType.BYTES) return Uint8Array.of(0, 255, field.number);
  // Across the variants, no two flags have the same run of values.
  if (field.scalar === ScalarType.BOOL) return ((field.number >> variant) & 1) === 1;
  return field.scalar === ScalarType.DOUBLE ? field.number + 0.5 : field.number;
}

const VARIANTS = [0, 1, 2, 3, 4, 5];

function sample(type, variant) {
  const init = {};
  for (const field of fieldsOf(type)) {
    const value = sampleOf(field, variant);
    if (!field.oneof) {
      init[field.localName] = { list: [value, value], map: { key: value } }[field.fieldKind] ?? value;
    } else if (field.oneof.fields[(variant >> (type.parent ? 1 : 0)) % field.oneof.fields.length] === field) {
      init[field.oneof.localName] = { case: field.localName, value };
    }
  }
  return init;
}

/** Reads their message by the names of our fields, so that a wrong number or type shows. */
function read(type, message) {
  const one = (field, value) => {
    if (field.message?.name === "Struct") return value.toJavaScript();
    if (field.message?.name === "Value") return { kind: { case: "stringValue", value: value.toJavaScript() } };
    if (field.message) return read(field.message, value);
    return value instanceof Uint8Array ? Uint8Array.from(value) : value;
  };
  const accessor = (name) => Object.keys(Object.getPrototypeOf(message)).find((key) => key.toLowerCase() === name);
  const init = {};
  for (const field of fieldsOf(type)) {
    const name = field.name.replaceAll("_", "");
    if (field.oneof && !message[accessor(`has${name}`)]()) continue;
    const getter = accessor(`get${name}${{ list: "list", map: "map" }[field.fieldKind] ?? ""}`);
    expect(getter, `${type.name}.${field.name}`).toBeDefined();
    const value = message[getter]();
    if (field.oneof) init[field.oneof.localName] = { case: field.localName, value: one(field, value) };
    else if (field.fieldKind === "list") init[field.localName] = value.map((item) => one(field, item));
    else if (field.fieldKind !== "map") init[field.localName] = one(field, value);
    else init[field.localName] = Object.fromEntries([...value.entries()].map(([k, item]) => [k, one(field, item)]));
  }
  return init;
}

describe("messages", () => {
  for (const type of types.filter(
    ({ kind, typeName }) => kind === "message" && !SHARED.includes(nameOf({ typeName })),
  )) {
    test(nameOf(type), () => {
      for (const variant of VARIANTS) {
        const init = sample(type, variant);
        const ours = create(type, init);
        const received = theirs(type).deserializeBinary(toBinary(type, ours));
        expect(read(type, received)).toEqual(init);
        expect(fromBinary(type, received.serializeBinary())).toEqual(ours);
      }
    });
  }
});

test("enums have Pulumi's numbers", () => {
  const enums = types.filter((type) => type.kind === "enum");
  expect(enums.length).toBeGreaterThan(4);
  for (const type of enums) {
    expect(Object.fromEntries(type.values.map(({ name, number }) => [name, number]))).toEqual(theirs(type));
  }
});

test("methods have Pulumi's paths and types", () => {
  const methods = types.filter((type) => type.kind === "service").flatMap((service) => service.methods);
  expect(methods.length).toBeGreaterThan(30);
  for (const { parent, name, localName, input, output } of methods) {
    if (NEWER_TYPES.includes(output.name)) continue;
    const method = services[`${parent.name}Service`][localName];
    expect(method.path).toBe(`/${parent.typeName}/${name}`);
    expect([method.requestStream, method.responseStream]).toEqual([false, false]);
    for (const [type, Class] of [
      [input, method.requestType],
      [output, method.responseType],
    ]) {
      if (type.name === "Empty") expect(new Class().toObject()).toEqual({});
      else expect(Class, `${name}: ${type.name}`).toBe(theirs(type));
    }
  }
});
