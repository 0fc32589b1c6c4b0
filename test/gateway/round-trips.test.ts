// A round trip costs a browser more than dozens of calls, so each must carry many.
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createExchanges } from "../../src/node/gateway/session/exchanges.ts";
import { createEngine } from "../../src/stack/engine.ts";
import { installPlugins } from "../conformance/recorder/launcher.ts";
import { Cloud } from "../conformance/scripted/cloud.ts";
import { dev, gate, program } from "../stack/support.ts";
import { PATIENT, stubGateway, tempFolder } from "./support.ts";

/** A stack through a gateway, whose provider holds each call of `method` until the gate opens. */
async function holdingStack(method) {
  const [folder, held, provider] = [tempFolder(), gate(), new Cloud().provider(true)];
  const calls = { open: 0, most: 0 };
  async function holding(request) {
    calls.most = Math.max(calls.most, ++calls.open);
    await held.opened;
    calls.open--;
    return provider[method](request);
  }
  const launcher = await installPlugins(folder, { provider: () => ({ ...provider, [method]: holding }) });
  const { endpoint } = await stubGateway({ plugins: { test: join(folder, "pulumi-resource-test") } });
  const engine = await createEngine({ storage: "memory" });
  const fetch = vi.spyOn(globalThis, "fetch");
  onTestFinished(async () => {
    held.open();
    await engine.close();
    fetch.mockRestore();
    launcher.close();
  });
  const sent = () =>
    fetch.mock.calls
      .map(([, { body }]) => String(Buffer.from(body)))
      .join()
      .split(`,"${method}",`).length - 1;
  return {
    calls,
    sent,
    release: held.open,
    stack: await engine.selectStack({ ...dev, connection: { gateway: endpoint } }),
  };
}

const many = program(Object.fromEntries(Array.from({ length: 100 }, (_, i) => [`r${i}`, {}])));

test.each([
  ["check", "up", 4, 32],
  ["check", "up", 1, 1],
  ["create", "preview", 4, 32],
  ["create", "up", 4, 4],
  ["read", "refresh", 4, 8],
])(
  "of %s in %s at parallelism %i, %i are sent, and the provider has no more than its turn",
  async (method, operation, parallel, ahead) => {
    const { stack, calls, sent, release } = await holdingStack(method);
    if (operation === "refresh") await stack.up({ program: many });
    const run = stack[operation]({ program: many, parallel });
    await expect.poll(() => [calls.open, sent()], PATIENT).toEqual([parallel, ahead]);
    release();
    await run;
    expect([calls.most, sent()]).toEqual([parallel, 100]);
  },
);

test("an answer waits a moment for others that are on their way, and only then", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let open = 3;
  const exchanges = createExchanges(
    60_000,
    () => {},
    () => open > 0,
  );
  const responses = [];
  const ask = (number) => exchanges.exchange(number, []).then((frames) => responses.push(frames.map(({ id }) => id)));
  async function answer(ms) {
    exchanges.post({ id: open--, json: "" });
    await vi.advanceTimersByTimeAsync(ms);
  }
  ask(0);
  await answer(5);
  await answer(5);
  ask(1);
  await answer(0);
  expect(responses).toEqual([[3, 2], [1]]);
});
