// Leaves two parts of @bufbuild/protobuf out of the worker, which together are a third of its RPC code.
// test/package/lean-protobuf.test.ts holds the result to the library as it comes.
import { fromBinary } from "@bufbuild/protobuf";
import { base64Decode } from "@bufbuild/protobuf/wire";
import { FileDescriptorProtoSchema } from "@bufbuild/protobuf/wkt";
import type { Plugin } from "rolldown";

const unused = (...names: string[]) =>
  `const unused = () => { throw new Error("This build speaks only protobuf's binary format"); };
  export { ${names.map((name) => `unused as ${name}`).join(", ")} };`;

/** The library's `fileDesc`, for descriptors that were decoded here. An absent field reads as its zero value. */
const FILE_DESC = `
  import { createEmbeddedFileRegistry } from "../registry.js";
  import { restoreJsonNames } from "./restore-json-names.js";
  const zero = { package: "", syntax: "", jsonName: "", typeName: "", extendee: "", label: 1, oneofIndex: 0,
    proto3Optional: false, clientStreaming: false, serverStreaming: false, messageType: [], nestedType: [],
    enumType: [], service: [], method: [], field: [], value: [], extension: [], oneofDecl: [] };
  export function fileDesc(json, imports = []) {
    const root = JSON.parse(json, (_, value) => value?.constructor === Object ? { __proto__: zero, ...value } : value);
    root.$typeName = "google.protobuf.FileDescriptorProto";
    root.messageType.forEach(restoreJsonNames);
    root.dependency = imports.map((file) => file.proto.name);
    return createEmbeddedFileRegistry(root, (name) => imports.find((file) => file.proto.name === name)).getFile(root.name);
  }`;

const REPLACED: Record<string, string> = {
  // Connect's transports hold both encodings, and ours only ever choose binary.
  "from-json.js": unused("fromJson", "fromJsonString"),
  "to-json.js": unused("toJson", "toJsonString"),
  // Decoding descriptors in the browser would take the whole of descriptor.proto.
  "codegenv2/file.js": FILE_DESC,
};

function asJson(base64: string): string {
  const descriptor = fromBinary(FileDescriptorProtoSchema, base64Decode(base64));
  return JSON.stringify(descriptor, (key, value) => {
    const isDefault = (key === "label" && value === 1) || (Array.isArray(value) && value.length === 0);
    return key.startsWith("$") || isDefault ? undefined : typeof value === "bigint" ? String(value) : value;
  });
}

export const leanProtobuf: Plugin = {
  name: "lean-protobuf",
  load(id) {
    const code = REPLACED[id.replaceAll("\\", "/").split("/@bufbuild/protobuf/dist/esm/")[1] ?? ""];
    return code ? { code, moduleSideEffects: false } : null;
  },
  transform(code, id) {
    if (!/_pb\.[jt]s$/.test(id)) return null;
    // Each descriptor ends its line but for its imports, so the source map stays true enough.
    const decoded = code.replace(/(?<=fileDesc\(\s*)"([\w+/=]+)"/, (_, base64) => JSON.stringify(asJson(base64)));
    return { code: decoded, map: null };
  },
};
