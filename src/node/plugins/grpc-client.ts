// Unary gRPC straight on HTTP/2. A run makes thousands of these calls, and Connect's transport, with its Headers,
// signals and generators, takes about twice the processor time for each.
import { connect, constants, type IncomingHttpHeaders } from "node:http2";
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

/** A flag and a length come before each message. */
const PREFIX = 5;

export interface GrpcCall<T> {
  /** Rejects with a `ConnectError` only for a status that the server sent. */
  readonly answer: Promise<T>;
  abandon(): void;
}

function statusError(trailers: IncomingHttpHeaders): Error {
  const status = Object.entries(trailers).filter(([name]) => name.startsWith("grpc-"));
  return findTrailerError(new Headers(status as [string, string][])) ?? new Error("the answer ended with no status");
}

export function dialGrpc(port: number) {
  // An error's details travel in a header, and can hold a resource's whole state.
  const settings = { maxHeaderListSize: 2 ** 24, initialWindowSize: 2 ** 22 };
  const dial = () =>
    connect(`http://127.0.0.1:${port}`, { maxSessionMemory: 1024, settings })
      .on("connect", (session) => session.setLocalWindowSize(2 ** 24))
      // Each of its streams gets the error too.
      .on("error", () => {});
  let session = dial();

  function call<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    request: MessageInitShape<I>,
  ): GrpcCall<MessageShape<O>> {
    const body = encodeEnvelope(0, toBinary(method.input, create(method.input, request)));
    if (session.closed || session.destroyed) session = dial();
    const stream = session.request({
      ":method": "POST",
      ":path": `/${method.parent.typeName}/${method.name}`,
      "content-type": "application/grpc",
      te: "trailers",
    });
    const message = new Promise<Buffer>((resolve, reject) => {
      const chunks: Buffer[] = [];
      let size = 0;
      // An answer with no message has its status in the headers.
      let trailers: IncomingHttpHeaders = {};
      stream.on("response", (headers) => (trailers = headers)).on("trailers", (headers) => (trailers = headers));
      stream.on("data", (chunk: Buffer) => {
        size += chunk.length;
        if (size <= PREFIX + MAX_MESSAGE_BYTES) chunks.push(chunk);
        else stream.destroy(new Error(`it is larger than ${MAX_MESSAGE_BYTES / 2 ** 20} MiB`));
      });
      let failure: Error | undefined;
      stream.on("error", (error) => (failure = error));
      stream.on("close", () => {
        const bytes = Buffer.concat(chunks);
        if (trailers["grpc-status"] === undefined && failure) reject(failure);
        else if (trailers["grpc-status"] !== "0") reject(statusError(trailers));
        else if (size >= PREFIX && bytes[0] === 0 && bytes.readUInt32BE(1) === size - PREFIX) resolve(bytes);
        else reject(new Error("it is not one plain gRPC message"));
      });
      stream.end(body);
    });
    return {
      answer: message.then((bytes) => fromBinary(method.output, bytes.subarray(PREFIX), binaryOptions)),
      abandon: () => {
        stream.close(constants.NGHTTP2_CANCEL);
        // A server that reads nothing would never let the stream close by itself.
        stream.destroy();
      },
    };
  }

  return { call, close: () => session.destroy() };
}
