// Pulumi's own gRPC classes, so that a recording owes nothing to our wire code.
import { createRequire } from "node:module";
import { InitFailedError } from "../../../src/ports/provider.ts";

// From inside the SDK, whose messages work only with its own copy of the protobuf runtime.
const require = createRequire(createRequire(import.meta.url).resolve("@pulumi/pulumi"));
export const grpc = require("@grpc/grpc-js");
const { Struct } = require("google-protobuf/google/protobuf/struct_pb");
const { Empty } = require("google-protobuf/google/protobuf/empty_pb");
const { Any } = require("google-protobuf/google/protobuf/any_pb");
const load = (names, suffix) => Object.assign({}, ...names.map((n) => require(`@pulumi/pulumi/proto/${n}_${suffix}`)));
export const pb = load(["provider", "resource", "analyzer", "language", "plugin", "alias", "status"], "pb");
export const rpc = load(["provider", "resource", "analyzer", "language"], "grpc_pb");

export const js = (struct) => struct?.toJavaScript() ?? {};
export const struct = (object) => object && Struct.fromJavaScript(object);

/** Builds a message from fields named as its setters are; `undefined` fields are left unset. */
export function make(Type, fields) {
  const message = new Type();
  for (const [key, value] of Object.entries(fields)) {
    if (value !== undefined) message[`set${key[0].toUpperCase()}${key.slice(1)}`](value);
  }
  return message;
}

function toStatus(error) {
  const status = { code: grpc.status.UNKNOWN, details: error.message, metadata: new grpc.Metadata() };
  if (error instanceof InitFailedError) {
    const {
      message,
      object: { id, inputs, outputs },
    } = error;
    const failed = make(pb.ErrorResourceInitFailed, {
      id,
      inputs: struct(inputs),
      properties: struct(outputs),
      reasonsList: [message],
    });
    const detail = new Any();
    detail.pack(failed.serializeBinary(), "pulumirpc.ErrorResourceInitFailed");
    const body = make(pb.Status, { code: status.code, message, detailsList: [detail] });
    status.metadata.set("grpc-status-details-bin", Buffer.from(body.serializeBinary()));
  }
  return status;
}

export async function serve(service, methods) {
  const server = new grpc.Server({ "grpc.max_receive_message_length": -1 });
  const all = { getPluginInfo: () => new pb.PluginInfo(), ...methods };
  const handler = (method) => async (call, done) => {
    try {
      done(null, (await method(call.request)) ?? new Empty());
    } catch (error) {
      done(toStatus(error));
    }
  };
  server.addService(service, Object.fromEntries(Object.entries(all).map(([name, m]) => [name, handler(m)])));
  const port = await new Promise((resolve, reject) =>
    server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (e, p) => (e ? reject(e) : resolve(p))),
  );
  return { port, close: () => server.forceShutdown() };
}
