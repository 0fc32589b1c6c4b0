// An HTTP/2 client for a plugin on loopback (RFC 9113). A partial failure has a resource's whole state in one trailer,
// and Node's own client drops the connection at a header of 64 KiB, with no setting that lifts the limit.
import { connect } from "node:net";
import { MAX_MESSAGE_BYTES } from "../../rpc/wire.ts";
import { encodeHeaders, type Field, headerDecoder } from "./hpack.ts";

const PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
const FRAME = { data: 0, headers: 1, reset: 3, settings: 4, ping: 6, goAway: 7, window: 8, continuation: 9 };
const FLAG = { endStream: 1, ack: 1, endHeaders: 4, padded: 8, priority: 32 };
const SETTING = { push: 2, maxStreams: 3, window: 4 };
const RESET = { refused: 7, cancel: 8 };
const HEAD_BYTES = 9;
const MAX_FRAME_BYTES = 16_384;
const FIRST_WINDOW = 65_535;
const MAX_WINDOW = 2 ** 31 - 1;
/** Room for the largest message in base64. */
const MAX_HEADER_BYTES = 2 * MAX_MESSAGE_BYTES;

export interface Http2Answer {
  /** Its headers, and then its trailers. */
  readonly fields: readonly Field[];
  readonly body: Buffer;
}

/** The connection is gone, with every call that was on it. */
export class ConnectionLost extends Error {}

/** The server says that it did nothing with the call. */
export class NotTaken extends Error {
  /** It took others first, so it does not turn every call away. */
  readonly tookOthers: boolean;

  constructor(tookOthers: boolean) {
    super("it took no more calls");
    this.tookOthers = tookOthers;
  }
}

interface Stream {
  id: number;
  readonly headers: Buffer;
  unsent: Buffer;
  /** How much more it may send than a new stream may. */
  credit: number;
  fields: readonly Field[];
  readonly chunks: Buffer[];
  room: number;
  resolve(answer: Http2Answer): void;
  reject(error: Error): void;
}

function uint32(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

const uint31 = (bytes: Buffer, at = 0) => bytes.readUInt32BE(at) & MAX_WINDOW;
const setting = (id: number, value: number) => Buffer.concat([Buffer.from([0, id]), uint32(value)]);

/** A port on loopback, or the path of a Unix socket. */
export type Address = number | string;

/** The server has `greetingSeconds` to say that it speaks HTTP/2. After that nothing is timed. */
export function dialHttp2(address: Address, greetingSeconds: number) {
  const target = typeof address === "number" ? { host: "127.0.0.1", port: address, noDelay: true } : { path: address };
  const socket = connect({ ...target, timeout: greetingSeconds * 1000 });
  const decode = headerDecoder();
  const waiting = new Set<Stream>();
  const open = new Map<number, Stream>();
  const sending = new Set<Stream>();
  const unwritten: Buffer[] = [];
  let nextId = 1;
  // No stream opens before the server has said how many it takes.
  let maxStreams = 0;
  let greeted = false;
  let retired = false;
  let streamWindow = FIRST_WINDOW;
  let window = FIRST_WINDOW;
  let received = 0;
  let block: { readonly parts: Buffer[]; readonly last: boolean; size: number } | undefined;

  function send(type: number, flags: number, id: number, payload: Buffer = Buffer.alloc(0)): void {
    const head = Buffer.allocUnsafe(HEAD_BYTES);
    head.writeUInt32BE(payload.length * 256 + type);
    head.writeUInt8(flags, 4);
    head.writeUInt32BE(id, 5);
    // What one turn of the event loop sends shares a system call.
    if (unwritten.push(head, payload) === 2) setImmediate(() => socket.write(Buffer.concat(unwritten.splice(0))));
  }

  /** Opens and sends what the server's limits allow. */
  function advance(): void {
    for (const stream of waiting) {
      if (open.size >= maxStreams) break;
      waiting.delete(stream);
      stream.id = nextId;
      nextId += 2;
      open.set(stream.id, stream);
      sending.add(stream);
      send(FRAME.headers, FLAG.endHeaders, stream.id, stream.headers);
    }
    for (const stream of sending) {
      for (;;) {
        const size = Math.min(stream.unsent.length, MAX_FRAME_BYTES, window, streamWindow + stream.credit);
        if (size <= 0) break;
        const last = size === stream.unsent.length;
        send(FRAME.data, last ? FLAG.endStream : 0, stream.id, stream.unsent.subarray(0, size));
        stream.unsent = stream.unsent.subarray(size);
        stream.credit -= size;
        window -= size;
        if (last) sending.delete(stream);
      }
    }
    if (retired && open.size === 0) socket.destroy();
  }

  /** `reset` tells the server, which has not ended the stream itself. */
  function finish(stream: Stream, error?: Error, reset = sending.has(stream)): void {
    waiting.delete(stream);
    sending.delete(stream);
    if (open.delete(stream.id) && reset) send(FRAME.reset, 0, stream.id, uint32(RESET.cancel));
    if (error) stream.reject(error);
    else stream.resolve({ fields: stream.fields, body: Buffer.concat(stream.chunks) });
  }

  function onSettings(payload: Buffer): void {
    if (!greeted) maxStreams = Infinity;
    greeted = true;
    socket.setTimeout(0);
    for (let at = 0; at < payload.length; at += 6) {
      const [id, value] = [payload.readUInt16BE(at), payload.readUInt32BE(at + 2)];
      if (id === SETTING.maxStreams) maxStreams = value;
      if (id === SETTING.window) streamWindow = value;
    }
    send(FRAME.settings, FLAG.ack, 0);
  }

  function onData(stream: Stream | undefined, data: Buffer, last: boolean): void {
    if (!stream) return;
    stream.chunks.push(data);
    stream.room -= data.length;
    if (stream.room < 0) finish(stream, new Error(`it is larger than ${MAX_MESSAGE_BYTES / 2 ** 20} MiB`), true);
    else if (last) finish(stream);
  }

  function onHeaders(stream: Stream | undefined, part: Buffer, flags: number): void {
    block ??= { parts: [], last: (flags & FLAG.endStream) !== 0, size: 0 };
    block.parts.push(part);
    block.size += part.length;
    if (block.size > MAX_HEADER_BYTES) throw new Error(`a header is larger than ${MAX_HEADER_BYTES / 2 ** 20} MiB`);
    if (!(flags & FLAG.endHeaders)) return;
    // Even an abandoned stream's headers are decoded, since later ones may refer to them.
    const fields = decode(Buffer.concat(block.parts));
    if (stream) stream.fields = stream.fields.concat(fields);
    if (stream && block.last) finish(stream);
    block = undefined;
  }

  function onGoAway(lastServed: number): void {
    retired = true;
    for (const stream of [...waiting, ...open.values()])
      if (waiting.has(stream) || stream.id > lastServed) finish(stream, new NotTaken(lastServed > 0), false);
  }

  function onReset(stream: Stream, code: number): void {
    const error = code === RESET.refused ? new NotTaken(false) : new Error(`it reset the call, with code ${code}`);
    finish(stream, error, false);
  }

  function onFrame(type: number, flags: number, id: number, payload: Buffer): void {
    const stream = open.get(id);
    const unpadded = () => (flags & FLAG.padded ? payload.subarray(1, payload.length - payload.readUInt8()) : payload);
    if (type === FRAME.data) {
      received += payload.length;
      if (received > MAX_WINDOW / 2) {
        send(FRAME.window, 0, 0, uint32(received));
        received = 0;
      }
      onData(stream, unpadded(), (flags & FLAG.endStream) !== 0);
    } else if (type === FRAME.headers) onHeaders(stream, unpadded().subarray(flags & FLAG.priority ? 5 : 0), flags);
    else if (type === FRAME.continuation) onHeaders(stream, payload, flags);
    else if (type === FRAME.settings && !(flags & FLAG.ack)) onSettings(payload);
    else if (type === FRAME.ping && !(flags & FLAG.ack)) send(FRAME.ping, FLAG.ack, 0, payload);
    else if (type === FRAME.window && id === 0) window += uint31(payload);
    else if (type === FRAME.window && stream) stream.credit += uint31(payload);
    else if (type === FRAME.goAway) onGoAway(uint31(payload));
    else if (type === FRAME.reset && stream) onReset(stream, uint31(payload));
  }

  let rest: Buffer = Buffer.alloc(0);
  socket.on("data", (chunk: Buffer) => {
    rest = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
    try {
      while (rest.length >= HEAD_BYTES) {
        const size = rest.readUIntBE(0, 3);
        if (size > MAX_FRAME_BYTES) throw new Error("it does not speak HTTP/2");
        if (rest.length < HEAD_BYTES + size) break;
        const payload = rest.subarray(HEAD_BYTES, HEAD_BYTES + size);
        onFrame(rest.readUInt8(3), rest.readUInt8(4), uint31(rest, 5), payload);
        rest = rest.subarray(HEAD_BYTES + size);
      }
      advance();
    } catch (error) {
      socket.destroy(error as Error);
    }
  });

  let failure = "the connection was closed";
  socket.on("timeout", () => socket.destroy(new Error(`it said nothing within ${greetingSeconds} s`)));
  socket.on("error", (error) => (failure = error.message));
  socket.on("close", () => {
    for (const stream of [...waiting, ...open.values()]) finish(stream, new ConnectionLost(failure), false);
  });

  socket.write(PREFACE);
  send(FRAME.settings, 0, 0, Buffer.concat([setting(SETTING.push, 0), setting(SETTING.window, MAX_WINDOW)]));
  send(FRAME.window, 0, 0, uint32(MAX_WINDOW - FIRST_WINDOW));

  return {
    isUsable: () => !retired && !socket.destroyed,
    /** `body` is not empty. An answer's may have up to `room` bytes. */
    request(fields: readonly Field[], body: Buffer, room: number) {
      let stream: Stream;
      const answer = new Promise<Http2Answer>((resolve, reject) => {
        const headers = encodeHeaders(fields);
        stream = { id: 0, headers, unsent: body, credit: 0, fields: [], chunks: [], room, resolve, reject };
        waiting.add(stream);
      });
      advance();
      function abandon(): void {
        finish(stream, new Error("it was abandoned"), true);
        advance();
      }
      return { answer, abandon };
    },
    close: () => void socket.destroy(),
  };
}
