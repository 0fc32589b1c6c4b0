// Two profiles through two gateways, and the CLI, all try to change one stack at the same moment, again and again.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { setTimeout as pause } from "node:timers/promises";
import fc from "fast-check";
import { expect, inject, onTestFinished, test } from "vitest";
import { gate } from "../stack/support.ts";
import { keysUnder, newBucketUrl } from "./support/bucket.ts";
import { startCloud, TYPE, yamlOf } from "./support/cloud.ts";
import { PASSPHRASE, pulumiOn } from "./support/pulumi.ts";
import { gatewayFor, setUpProfiles } from "./support/tabs.ts";

const { newProfile } = setUpProfiles();
const ROUNDS = 200;
/** The CLI reads a rival's lock after it has listed it, and fails in its own way if that has gone by then. */
const REFUSED_BY_PULUMI = /currently locked|\.pulumi\/locks\/.*NotFound/;

/** The CLI takes far longer to start than a race lasts. This passes on its requests, but holds its first for locks. */
async function startingLine() {
  const line = { hold: undefined };
  const server = createServer(async (incoming, response) => {
    if (incoming.url.includes("locks")) await line.hold?.();
    const { method, headers } = incoming;
    const onward = request(inject("minio") + incoming.url, { method, headers, agent: false }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward).on("error", () => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(line, { url: `http://127.0.0.1:${server.address().port}` });
}

test(`in ${ROUNDS} races there are never two writers, and no update is lost`, { timeout: 1_200_000 }, async () => {
  const [cloud, line] = await Promise.all([startCloud(), startingLine()]);
  const url = newBucketUrl(inject("minio"), "race");
  const pulumi = pulumiOn(newBucketUrl(line.url, "race"), cloud);
  await pulumi.run("stack", "init");
  await pulumi.up({ counter: { by: "first" } }, {}, "first");
  const [ann, bob] = await Promise.all(
    ["ann", "bob"].map(async (user) =>
      (await newProfile(await gatewayFor(user, url, cloud))).select({ passphrase: PASSPHRASE }),
    ),
  );

  const percent = fc.integer({ min: 0, max: 100 });
  const delays = fc.sample(fc.tuple(percent, percent, percent), { seed: 14, numRuns: ROUNDS, unbiased: true });
  // A tab makes a few requests before it looks at the locks. The CLI waits about as long, on a machine of any speed.
  let handicapMs = 100;
  const [won, refused] = [[], []];
  for (const [round, [annWaits, bobWaits, cliWaits]] of delays.entries()) {
    const ready = gate();
    line.hold = () => {
      line.hold = undefined;
      ready.open();
      return pause(handicapMs * (0.5 + cliWaits / 100));
    };
    const inTab = async (stack, by, wait) => {
      await pause((handicapMs * wait) / 200);
      return { by, ...(await stack.attempt("up", { program: yamlOf({ counter: { by } }), message: by })) };
    };
    const by = `cli ${round}`;
    const cli = pulumi.attemptUp({ counter: { by } }, {}, by).then((result) => ({ by, ...result }));
    await Promise.race([ready.opened, cli]);
    const results = await Promise.all([
      cli,
      inTab(ann, `ann ${round}`, annWaits),
      inTab(bob, `bob ${round}`, bobWaits),
    ]);
    handicapMs *= results[0].ok ? 1.2 : 0.9;
    for (const { by, ok, code, text } of results) {
      if (!ok && code !== "locked") expect(text, by).toMatch(REFUSED_BY_PULUMI);
      (ok ? won : refused).push(by);
    }
  }

  // A run's calls come after its lock is taken, so those of two writers would be interleaved.
  const calls = cloud.calls.filter(({ inputs }) => inputs.by !== "first");
  const order = calls.filter(({ changes }) => changes).map(({ inputs }) => inputs.by);
  expect(calls.map(({ method, inputs }) => `${method} ${inputs.by}`)).toEqual(
    order.flatMap((by) => [`check ${by}`, `diff ${by}`, `update ${by}`]),
  );
  expect([order.toSorted(), cloud.faults]).toEqual([won.toSorted(), []]);

  const [{ outputs }] = (await ann.call("snapshot")).resources.filter(({ type }) => type === TYPE);
  expect(outputs).toEqual({ by: order.at(-1), revision: won.length });
  expect(await pulumi.preview({ counter: { by: order.at(-1) } })).toEqual({ same: 2 });
  const history = await pulumi.json("stack", "history", "--page-size", "1000");
  expect(history.map(({ message, result }) => `${message} ${result}`).reverse()).toEqual(
    ["first", ...order].map((by) => `${by} succeeded`),
  );
  expect(await keysUnder(url, ".pulumi/locks/")).toEqual([]);

  const namesIn = (runs) => [...new Set(runs.map((by) => by.split(" ")[0]))].sort();
  expect([namesIn(won), namesIn(refused)], "each has both won and lost").toEqual(Array(2).fill(["ann", "bob", "cli"]));
});
