// Unary gRPC calls to a plugin.
import {
  create,
  type DescMessage,
  type DescMethodUnary,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { encodeEnvelope } from "@connectrpc/connect/protocol";
import { findTrailerError } from "@connectrpc/connect/protocol-grpc";
import { binaryOptions, MAX_MESSAGE_BYTES } from "../../rpc/wire.ts";
import { type Address, dialHttp2, type Http2Answer } from "./http2.ts";

/** A flag and a length come before each message. */
const PREFIX = 5;

export interface GrpcCall<T> {
  /** Rejects with a `ConnectError` only for a status that the server sent. */
  readonly answer: Promise<T>;
  abandon(): void;
}

function statusError(fields: Http2Answer["fields"]): Error {
  try {
    const status = new Headers(fields.filter(([name]) => name.startsWith("grpc-")) as [string, string][]);
    return findTrailerError(status) ?? new Error("it ended with no status");
  } catch {
    return new Error("its status cannot be decoded");
  }
}

function messageIn({ fields, body }: Http2Answer): Buffer {
  if (fields.findLast(([name]) => name === "grpc-status")?.[1] !== "0") throw statusError(fields);
  if (body.length >= PREFIX && body[0] === 0 && body.readUInt32BE(1) === body.length - PREFIX)
    return body.subarray(PREFIX);
  throw new Error("it is not one plain gRPC message");
}

export function dialGrpc(address: Address, greetingSeconds = 30) {
  let connection = dialHttp2(address, greetingSeconds);

  function call<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    request: MessageInitShape<I>,
  ): GrpcCall<MessageShape<O>> {
    const body = encodeEnvelope(0, toBinary(method.input, create(method.input, request)));
    if (!connection.isUsable()) connection = dialHttp2(address, greetingSeconds);
    const { answer, abandon } = connection.request(
      [
        [":method", "POST"],
        [":scheme", "http"],
        [":authority", typeof address === "number" ? `127.0.0.1:${address}` : "localhost"],
        [":path", `/${method.parent.typeName}/${method.name}`],
        ["content-type", "application/grpc"],
        ["te", "trailers"],
      ],
      Buffer.from(body.buffer, body.byteOffset, body.length),
      PREFIX + MAX_MESSAGE_BYTES,
    );
    return { answer: answer.then((whole) => fromBinary(method.output, messageIn(whole), binaryOptions)), abandon };
  }

  return { call, close: () => connection.close() };
}
