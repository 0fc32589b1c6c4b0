// Our gRPC client against Node's HTTP/2 server.
import { once } from "node:events";
import { createServer } from "node:http2";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { dialGrpc } from "../../src/node/plugins/grpc-client.ts";
import { headerDecoder } from "../../src/node/plugins/hpack.ts";
import { dialHttp2 } from "../../src/node/plugins/http2.ts";
import { ResourceProvider } from "../../src/rpc/gen/pulumirpc/provider_pb.ts";
import { fromStatus } from "../../src/rpc/provider/errors.ts";
import { failureOf } from "./support.ts";

async function serve(onStream, options = {}) {
  const server = createServer({ maxSendHeaderBlockLength: 2 ** 30, maxSessionMemory: 1024, ...options });
  server.on("stream", (stream, headers) =>
    onStream(
      stream.on("error", () => {}),
      headers,
    ),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

function dial(port) {
  const connection = dialHttp2(port, 60);
  onTestFinished(connection.close);
  const head = Object.entries({ ":method": "POST", ":scheme": "http", ":authority": "here", ":path": "/" });
  return (body, room = Infinity) => connection.request(head, Buffer.from(body), room);
}

async function echo(stream) {
  const body = await buffer(stream);
  stream.respond({ "x-again": "the same each time", "x-size": String(body.length) });
  stream.end(body);
}

test("calls of any size keep to the server's windows and its limit on streams", async () => {
  const options = { settings: { maxConcurrentStreams: 3, initialWindowSize: 5000 }, paddingStrategy: 1 };
  const request = dial(await serve(echo, options));
  const bodies = Array.from({ length: 300 }, (_, i) => Buffer.alloc(i % 100 ? i : 2 ** 20 + i, i));
  const answers = await Promise.all(bodies.map((body) => request(body).answer));
  for (const [i, { body, fields }] of answers.entries()) {
    expect(body.equals(bodies[i])).toBe(true);
    expect(Object.fromEntries(fields)).toMatchObject({ "x-again": "the same each time", "x-size": `${body.length}` });
  }
});

test("a header may be megabytes long, and hold any byte", async () => {
  const bytes = Array.from({ length: 224 }, (_, i) => String.fromCharCode(32 + i)).filter((char) => char !== "\x7f");
  // Mostly short codes, so that the server finds it worth compressing.
  const value = `${bytes.map((char) => "e".repeat(20) + char).join("")}e`.repeat(500);
  const request = dial(await serve((stream) => stream.respond({ "x-long": value }, { endStream: true })));
  expect(Object.fromEntries((await request("a").answer).fields)["x-long"] === value).toBe(true);
});

test.each([["00"], ["be"], ["000161ff"], ["00016184ffffffff"], ["00016182ffff"]])(
  "the damaged header %s is refused",
  (hex) => {
    expect(() => headerDecoder()(Buffer.from(hex, "hex"))).toThrow();
  },
);

test("a call that is abandoned, reset or answered at too great a length disturbs no other", async () => {
  const request = dial(
    await serve(async (stream) => {
      const order = String(await buffer(stream).catch(() => "hang"));
      if (order === "reset") stream.close(2);
      else if (order !== "hang") stream.end(order, stream.respond());
    }),
  );
  const [hung, reset, long, fine] = [request("hang"), request("reset"), request("long", 3), request("fine")];
  const failures = Promise.all([hung, reset, long].map(({ answer }) => failureOf(answer)));
  expect(String((await fine.answer).body)).toBe("fine");
  hung.abandon();
  expect((await failures).map(({ message }) => message.split(" ")[2])).toEqual(["abandoned", "the", "larger"]);
  expect(String((await request("more").answer).body)).toBe("more");
});

test("a broken connection fails the calls that run and those that wait", async () => {
  const request = dial(await serve((stream) => stream.session.destroy(), { settings: { maxConcurrentStreams: 2 } }));
  const errors = await Promise.all([1, 2, 3, 4].map(() => failureOf(request("a").answer)));
  for (const { message } of errors) expect(message).toMatch(/no more calls|closed|ECONNRESET|EPIPE/);
});

test.each([
  ["2", "no room", "provider-failed"],
  ["8", "the quota is used up", "provider-failed"],
  ["8", "trying to send message larger than max", "outcome-unknown"],
  ["13", "error while marshaling", "outcome-unknown"],
  ["14", "transport is closing", "outcome-unknown"],
  ["what", "", "outcome-unknown"],
])("to a changing call, the status %s (%s) means %s", async (status, message, code) => {
  const trailers = { "grpc-status": status, "grpc-message": message };
  const client = dialGrpc(await serve((stream) => stream.respond(trailers, { endStream: true })));
  onTestFinished(client.close);
  expect(fromStatus(await failureOf(client.call(ResourceProvider.method.create, {}).answer), true).code).toBe(code);
});

function answerEmpty(stream) {
  stream.respond({}, { waitForTrailers: true });
  stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" })).end(Buffer.alloc(5));
}

function creates(port, count) {
  const client = dialGrpc(port);
  onTestFinished(client.close);
  return Promise.all(Array.from({ length: count }, () => client.call(ResourceProvider.method.create, {}).answer));
}

test("calls that wait when a server retires its connection go on the next, each once", async () => {
  let taken = 0;
  const onStream = (stream) => {
    taken++;
    stream.session.close();
    answerEmpty(stream.resume());
  };
  await creates(await serve(onStream, { settings: { maxConcurrentStreams: 1 } }), 5);
  expect(taken).toBe(5);
});

test("a refused call is sent once more, and no oftener", async () => {
  let seen = 0;
  const port = await serve((stream) => (++seen === 2 ? answerEmpty(stream.resume()) : stream.close(7)));
  await creates(port, 1);
  expect([(await failureOf(creates(port, 1))).message, seen]).toEqual(["it took no more calls", 4]);
});
