import fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import { RunError } from "../../src/api/run-error.ts";
import { StackstepError } from "../../src/model/errors.ts";
import { nextTask } from "../../src/model/next-task.ts";
import { InitFailedError } from "../../src/ports/provider.ts";
import { joiner, sizeOf } from "../../worker/calls/parts.ts";
import { connectPeer, frequent, lasting } from "../../worker/calls/peer.ts";

const peers = [];
afterEach(() => {
  for (const peer of peers.splice(0)) peer.close(new StackstepError("closed", "closed"));
  vi.unstubAllGlobals();
});

/** A page's peer whose worker answers with `root`, and the messages that have reached the page. */
function connect(root) {
  const { port1, port2 } = new MessageChannel();
  const batches: string[] = [];
  port1.addEventListener("message", ({ data }) => batches.push(JSON.stringify(data)));
  const page = connectPeer(port1);
  peers.push(page, connectPeer(port2, root));
  return { call: page.callRoot, page, batches };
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

  it("are taken as they are at the call", async () => {
    const { call } = echo();
    const value = { size: 0, when: new Date(0), list: Array(6000).fill(0) };
    const calls = [1, 2].map((size) => call(Object.assign(value, { size, list: value.list.fill(size) })));
    expect(await Promise.all(calls)).toEqual(
      [1, 2].map((size) => ({ size, when: new Date(0), list: Array(6000).fill(size) })),
    );
  });

  it("are taken as they are at the call, however large, bytes too", async () => {
    const { call } = echo();
    const value = { rows: Array.from({ length: 20_000 }, () => ({ cell: [0] })), bytes: Uint8Array.of(0) };
    const sent = call(value);
    for (const { cell } of value.rows) cell[0] = 1;
    value.bytes[0] = 1;
    const { rows, bytes } = await sent;
    expect([rows.filter(({ cell }) => cell[0] === 0).length, bytes[0]]).toEqual([20_000, 0]);
  });

  it.each([1, 6000])("are taken as they are when a callback returns them, with %i rows", async (length) => {
    const { call } = connect((ask) => Promise.all([1, 2, 3].map((n) => ask(n))));
    const rows = Array.from({ length }, () => ({ n: 0 }));
    const ask = (n) => rows.map((row) => Object.assign(row, { n }));
    expect((await call(ask)).map((answer) => answer.at(-1).n)).toEqual([1, 2, 3]);
  });

  it("are not cloned in one go when they are large arguments", async () => {
    const rows = Array.from({ length: 5000 }, (_, i) => ({ i }));
    const clone = vi.fn(structuredClone);
    vi.stubGlobal("structuredClone", clone);
    expect(await echo().call(rows)).toEqual(rows);
    expect(clone).not.toHaveBeenCalled();
  });

  it("that contain themselves fail the call whose result they are", async () => {
    const loop = { self: {} };
    loop.self = loop;
    expect(await caught(connect(() => loop).call())).toMatchObject({ code: "limit-exceeded" });
  });

  it("that contain themselves fail their own call and no other", async () => {
    const { call } = echo();
    const loop = { filler: Array(20).fill(1), self: {} };
    loop.self = loop;
    const [error, next] = await Promise.all([caught(call(loop)), call("next")]);
    expect(error).toMatchObject({ code: "limit-exceeded", message: expect.stringContaining("contains itself") });
    expect(next).toBe("next");
  });

  it("cross in small batches when they are large, and each part once", async () => {
    const changes = Array.from({ length: 20_000 }, (_, i) => ({ urn: `urn-${i}`, diff: [{ path: "a", after: i }] }));
    const { call, batches } = connect(() => ({ changes }));
    expect(await call()).toEqual({ changes });
    expect(Math.max(...batches.map((batch) => batch.length))).toBeLessThan(150_000);
    expect(batches.join().match(/"urn-\d+"/g)).toHaveLength(changes.length);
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

  it("can be called only until the call ends, unless marked as lasting", async () => {
    const { call } = connect((hooks) => () => hooks.ask());
    const ask = () => "answer";
    expect(await caught((await call({ ask }))())).toMatchObject({ code: "cancelled" });
    expect(await (await call(lasting({ ask })))()).toBe("answer");
  });

  it("that are marked as batched, and called together, share messages", async () => {
    const { call, batches } = connect((double) => Promise.all(Array.from({ length: 2000 }, (_, i) => double(i))));
    expect(await call(frequent("batched", (n: number) => 2 * n))).toEqual(
      Array.from({ length: 2000 }, (_, i) => 2 * i),
    );
    expect(batches.length).toBeLessThan(30);
  });
});

describe("listeners", () => {
  it("get every event in order, in batches, before the result", async () => {
    const { call, batches } = connect((emit) => {
      for (let sequence = 0; sequence < 10_000; sequence++) emit({ sequence });
    });
    const seen: number[] = [];
    await call(frequent("listener", (event) => seen.push(event.sequence)));
    expect(seen).toEqual(Array.from({ length: 10_000 }, (_, i) => i));
    expect(batches.length).toBeLessThan(100);
  });

  it("get an event while the call is still waiting", async () => {
    const { call } = connect((emit, signal) => {
      emit("started");
      return new Promise((resolve) => signal.addEventListener("abort", () => resolve("ended")));
    });
    const controller = new AbortController();
    const abort = frequent("listener", () => controller.abort());
    expect(await call(abort, controller.signal)).toBe("ended");
  });

  it("that throw are reported, and the stream goes on", async () => {
    const reportError = vi.fn();
    vi.stubGlobal("reportError", reportError);
    const { call } = connect((emit) => [1, 2].map(emit).length);
    const broken = frequent("listener", (n) => {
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

  it("that are aborted right after the call are aborted before the callee's next task", async () => {
    const controller = new AbortController();
    const aborted = connect((signal) => nextTask().then(() => signal.aborted)).call(controller.signal);
    controller.abort();
    expect(await aborted).toBe(true);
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

describe("a side that writes its own messages", () => {
  /** Calls a peer that offers `root` with a message in comlink's form, and gives the answer's outcome. */
  function handWritten(root) {
    const { port1, port2 } = new MessageChannel();
    const peer = connectPeer(port2, root);
    peers.push(peer);
    const call = (handle, args, more = {}) =>
      new Promise((resolve) => {
        const done = ([, answer]) => resolve(answer.value);
        const join = joiner((reference) => reference, done);
        port1.onmessage = ({ data }) => data.forEach(join);
        const argumentList = [handle, args].map((value) => ({ type: "RAW", value }));
        port1.postMessage([["value", 0, ["call", { id: "1", type: "APPLY", path: [], argumentList, ...more }]]]);
      });
    return { call, peer, port: port1 };
  }

  it("can call the functions that it was given, and no others", async () => {
    const { call } = handWritten(() => () => "given");
    const { value: given } = await call(0, []);
    expect(await call(given.handle, [])).toEqual({ value: "given" });
    for (const handle of [given.handle + 1, "constructor", "__proto__"]) {
      expect(await call(handle, [])).toMatchObject({ error: { code: "cancelled" } });
    }
    expect(await handWritten(() => {}).call(given.handle, [])).toMatchObject({ error: { code: "cancelled" } });
  });

  it.each([
    { type: "GET", path: ["name"] },
    { type: "SET", path: ["__proto__", "changed"], value: { type: "RAW", value: true } },
    { type: "APPLY", path: ["toString"] },
    { type: "CONSTRUCT", path: ["constructor"] },
    { type: "ENDPOINT" },
    { type: "RELEASE" },
  ])("gets only a plain call for comlink's $type", async (message) => {
    expect(await handWritten(() => "root").call(0, [], message)).toEqual({ value: "root" });
  });

  it.each([[null], [[7]], [[["value", 0, ["call", { argumentList: 7 }]]]]])("is cut off for %j", async (nonsense) => {
    const { peer, port } = handWritten(() => {});
    const waiting = caught(peer.callRoot());
    port.postMessage(nonsense);
    expect((await waiting).message).toContain("could not be read");
  });
});

it("closing rejects waiting and later calls, and aborts the signals that came from the other side", async () => {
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

it("counts a step's old and new once if they are one object, and all else each time", () => {
  const [list, text] = [Array(100).fill(0), "x".repeat(25_600)];
  const values = [
    { old: list, new: list },
    { inputs: list, outputs: list },
    { old: text, new: text },
  ];
  expect(values.map((value) => sizeOf(value, 5000, 0))).toEqual([102, 203, 203]);
});
