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
import { type Address, dialHttp2, type Http2Answer, NotTaken } from "./http2.ts";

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

  function post(path: string, body: Uint8Array) {
    if (!connection.isUsable()) connection = dialHttp2(address, greetingSeconds);
    return connection.request(
      [
        [":method", "POST"],
        [":scheme", "http"],
        [":authority", typeof address === "number" ? `127.0.0.1:${address}` : "localhost"],
        [":path", path],
        ["content-type", "application/grpc"],
        ["te", "trailers"],
      ],
      Buffer.from(body.buffer, body.byteOffset, body.length),
      PREFIX + MAX_MESSAGE_BYTES,
    );
  }

  function call<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    request: MessageInitShape<I>,
  ): GrpcCall<MessageShape<O>> {
    const path = `/${method.parent.typeName}/${method.name}`;
    const body = encodeEnvelope(0, toBinary(method.input, create(method.input, request)));
    let sent = post(path, body);
    // As in any gRPC client, a call that the server never took is sent again, even one that changes something.
    const whole = (isFirst: boolean): Promise<Http2Answer> =>
      sent.answer.catch((error) => {
        if (!(error instanceof NotTaken && (isFirst || error.tookOthers))) throw error;
        sent = post(path, body);
        return whole(false);
      });
    return {
      answer: whole(true).then((answer) => fromBinary(method.output, messageIn(answer), binaryOptions)),
      abandon: () => sent.abandon(),
    };
  }

  return { call, close: () => connection.close() };
}
