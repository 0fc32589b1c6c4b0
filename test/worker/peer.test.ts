import fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import { RunError } from "../../src/api/run-error.ts";
import { StackstepError } from "../../src/model/errors.ts";
import { InitFailedError } from "../../src/ports/provider.ts";
import { connectPeer, lasting, listener, type Peer } from "../../worker/peer.ts";

const peers: Peer[] = [];
afterEach(() => {
  for (const peer of peers.splice(0)) peer.close(new StackstepError("closed", "closed"));
  vi.unstubAllGlobals();
});

/** A page's peer whose worker answers with `root`, and the messages that have reached the page. */
function connect(root) {
  const { port1, port2 } = new MessageChannel();
  const frames: string[] = [];
  port1.addEventListener("message", ({ data }) => data.type === "APPLY" && frames.push(JSON.stringify(data)));
  const page = connectPeer(port1);
  peers.push(page, connectPeer(port2, root));
  return { call: page.callRoot, page, frames };
}

const echo = () => connect((value) => value);
const caught = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );

describe("values", () => {
  it("arrive as they left, whatever their shape and size", async () => {
    const { call } = echo();
    const inflate = (value, times: number) => ({
      list: Array(times).fill(value),
      text: "é😀".repeat(times * 200),
      value,
    });
    await fc.assert(
      fc.asyncProperty(fc.jsonValue({ maxDepth: 3 }), fc.constantFrom(1, 6000), async (value, times) => {
        expect(JSON.stringify(await call(inflate(value, times)))).toBe(JSON.stringify(inflate(value, times)));
      }),
      { seed: 8, numRuns: 15 },
    );
  });

  it("keep __proto__ as an ordinary key of a large object", async () => {
    const text = `{"__proto__":{"polluted":true},"list":${JSON.stringify(Array(9000).fill(1))}}`;
    const result = await echo().call(JSON.parse(text));
    expect(JSON.stringify(result)).toBe(text);
    expect(Object.getPrototypeOf(result)).toBe(Object.prototype);
  });

  it("may be bytes or a Blob", async () => {
    const result = await echo().call({ bytes: new Uint8Array(10_000).fill(7), blob: new Blob(["text"]) });
    expect(result.bytes).toEqual(new Uint8Array(10_000).fill(7));
    expect(await result.blob.text()).toBe("text");
  });

  it("may be a framework's reactive proxy", async () => {
    const reactive = new Proxy({ tags: new Proxy(["a"], {}), bytes: Uint8Array.of(1) }, {});
    expect(await echo().call(reactive)).toEqual({ tags: ["a"], bytes: Uint8Array.of(1) });
  });

  it("that contain themselves fail their own call and no other", async () => {
    const { call } = echo();
    const loop = { filler: Array(20).fill(1), self: {} };
    loop.self = loop;
    const [error, next] = await Promise.all([caught(call(loop)), call("next")]);
    expect(error).toMatchObject({ code: "limit-exceeded", message: expect.stringContaining("contains itself") });
    expect(next).toBe("next");
  });

  it("cross in small frames when they are large, and each part once", async () => {
    const changes = Array.from({ length: 20_000 }, (_, i) => ({ urn: `urn-${i}`, diff: [{ path: "a", after: i }] }));
    const { call, frames } = connect(() => ({ changes }));
    expect(await call()).toEqual({ changes });
    expect(Math.max(...frames.map((frame) => frame.length))).toBeLessThan(150_000);
    expect(frames.join().match(/"urn-\d+"/g)).toHaveLength(changes.length);
  });
});

describe("functions", () => {
  it("are called on their own side, with their object as `this`", async () => {
    const { call } = connect((hooks) => hooks.add(2));
    const hooks = {
      base: 40,
      add(n: number) {
        return this.base + n;
      },
    };
    expect(await call(hooks)).toBe(42);
  });

  it("are lent only until the call ends, unless marked as lasting", async () => {
    const { call } = connect((hooks) => () => hooks.ask());
    const ask = () => "answer";
    expect(await caught((await call({ ask }))())).toMatchObject({ code: "cancelled" });
    expect(await (await call(lasting({ ask })))()).toBe("answer");
  });

  it("that are called together share frames", async () => {
    const { call, frames } = connect((double) => Promise.all(Array.from({ length: 2000 }, (_, i) => double(i))));
    expect(await call((n: number) => 2 * n)).toEqual(Array.from({ length: 2000 }, (_, i) => 2 * i));
    expect(frames.length).toBeLessThan(30);
  });
});

describe("listeners", () => {
  it("get every event in order, in batches, before the result", async () => {
    const { call, frames } = connect((emit) => {
      for (let sequence = 0; sequence < 10_000; sequence++) emit({ sequence });
    });
    const seen: number[] = [];
    await call(listener((event) => seen.push(event.sequence)));
    expect(seen).toEqual(Array.from({ length: 10_000 }, (_, i) => i));
    expect(frames.length).toBeLessThan(100);
  });

  it("get an event while the call is still waiting", async () => {
    const { call } = connect((emit, signal) => {
      emit("started");
      return new Promise((resolve) => signal.addEventListener("abort", () => resolve("ended")));
    });
    const controller = new AbortController();
    const abort = listener(() => controller.abort());
    expect(await call(abort, controller.signal)).toBe("ended");
  });

  it("that throw are reported, and the stream goes on", async () => {
    const reportError = vi.fn();
    vi.stubGlobal("reportError", reportError);
    const { call } = connect((emit) => [1, 2].map(emit).length);
    const broken = listener((n) => {
      throw new Error(`broken ${n}`);
    });
    expect(await call(broken)).toBe(2);
    expect(reportError.mock.calls.map(([error]) => error.message)).toEqual(["broken 1", "broken 2"]);
  });
});

describe("signals", () => {
  it("arrive aborted if they already are", async () => {
    expect(await connect(({ signal }) => signal.aborted).call({ signal: AbortSignal.abort() })).toBe(true);
  });

  it("keep no listener after the call", async () => {
    const { signal } = new AbortController();
    const [added, removed] = [vi.spyOn(signal, "addEventListener"), vi.spyOn(signal, "removeEventListener")];
    await connect(() => 1).call({ signal });
    expect(added).toHaveBeenCalledOnce();
    expect(removed.mock.calls).toEqual(added.mock.calls);
  });
});

describe("errors", () => {
  const thrown = (error) => caught(connect(() => Promise.reject(error)).call());
  const position = { line: 3, column: 5, offset: 20 };
  const range = { start: position, end: position };

  it("keep their class, code, URN, range and chain of causes", async () => {
    const cause = new TypeError("Failed to fetch", { cause: { status: 502 } });
    const error = await thrown(new StackstepError("provider-unreachable", "No answer", { urn: "urn:a", range, cause }));
    expect(error).toBeInstanceOf(StackstepError);
    expect(error).toMatchObject({ name: "StackstepError", message: "No answer", code: "provider-unreachable" });
    expect(error).toMatchObject({ urn: "urn:a", range, stack: expect.stringContaining("peer.test.ts") });
    expect(error.cause).toBeInstanceOf(TypeError);
    expect(error.cause).toMatchObject({ message: "Failed to fetch", cause: { status: 502 } });
  });

  it("keep a failed run's result, however large", async () => {
    const changes = Array.from({ length: 8000 }, (_, i) => ({ urn: `urn-${i}` }));
    const result = {
      status: "failed",
      changes,
      diagnostics: [{ severity: "error", code: "protected", message: "No" }],
    };
    const error = await thrown(new RunError(result));
    expect(error).toBeInstanceOf(RunError);
    expect(error.code).toBe("protected");
    expect(error.result).toEqual(result);
  });

  it("keep the object of a create that did not become healthy", async () => {
    const error = await thrown(new InitFailedError({ id: "i-1", outputs: { a: 1 } }, ["no pulse"]));
    expect(error).toBeInstanceOf(InitFailedError);
    expect(error).toMatchObject({ object: { id: "i-1", outputs: { a: 1 } }, reasons: ["no pulse"] });
  });

  it("of the host's own keep their name and simple fields, and leave the rest behind", async () => {
    const original = Object.assign(new Error("Teapot"), { name: "HttpError", status: 418, client: {} });
    original.client = { original };
    const error = await thrown(original);
    expect(error).toMatchObject({ name: "HttpError", message: "Teapot", status: 418 });
    expect(error).not.toHaveProperty("client");
  });
});

it("closing rejects waiting and later calls, and aborts the signals that were borrowed", async () => {
  const { call, page } = connect((program) => program(new AbortController().signal));
  const started = vi.fn(() => new Promise(() => {}));
  const waiting = caught(call(started));
  await vi.waitFor(() => expect(started).toHaveBeenCalled());
  const error = new StackstepError("worker-failed", "died");
  page.close(error);
  expect(await waiting).toBe(error);
  expect(await caught(call())).toBe(error);
  expect(started.mock.calls[0][0].aborted).toBe(true);
});
