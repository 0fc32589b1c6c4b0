// The groups of measurements. Each adds samples, by name, with `note`.
import { openBucket } from "../../src/node/blobs/open.ts";
import { bucketUrlOn, startTeamBucket } from "../real/support/minio.ts";
import { COMMAND_LINES, timeCommandLine } from "./command-line.ts";
import { withGateway } from "./gateway.ts";
import { delayRequests } from "./latency.ts";
import { timeMockedNode } from "./mocked-node.ts";
import { startProvider } from "./provider.ts";
import { timePulumi } from "./pulumi.ts";
import { bestSchedule, fewestCommits, fewestRequests } from "./schedule.ts";
import { timeTerraform } from "./terraform.ts";
import { timeTyping } from "./typing.ts";
import { AWKWARD, awsTree, CREATE_AND_DESTROY, PATHS, PHASES, yamlTree } from "./workloads.ts";

const CALL_MS = 50;
const BUCKET_MS = 30;
const WARM_UPS = 5;
const times = (count) => Array.from({ length: count });
const bothScales = (runs) => times(runs).flatMap(() => ["base", "large"]);

/** A run that did other work than it was meant to would give a figure that means nothing. */
function expectCount({ counts }, op, count) {
  if ((counts[op] ?? 0) !== count) throw new Error(`Expected ${count} of ${op}, and got ${JSON.stringify(counts)}`);
}

async function life({ run }, count, note, label, phases = PHASES) {
  const results = {};
  for (const [phase, op, edition] of phases) {
    results[phase] = await run(op, { count, edition }, `${label} ${phase}`);
    note(`${label} ${phase}`, results[phase].ms);
    if (results[phase].requests > 0) note(`${label} ${phase} requests`, results[phase].requests, "");
  }
  expectCount(results.create, "create", count + 1);
  if (results.update) expectCount(results.update, "update", Math.floor(count / 100));
  if (results.destroy) expectCount(results.destroy, "delete", count + 1);
  return results;
}

async function notePulumi(note, label, ...how) {
  for (const [phase, ms] of Object.entries(await timePulumi(...how))) note(`${label} ${phase}`, ms);
}

/** Small writes in a row, straight from Node. */
async function timeWrites(server, count) {
  const { blobs } = await openBucket(bucketUrlOn(server.url));
  const start = performance.now();
  for (let i = 0; i < count; i++)
    await blobs.put(`bare/${crypto.randomUUID()}`, new Uint8Array(7000), { ifAbsent: true });
  return performance.now() - start;
}

export const GROUPS = {
  async pulumi({ sizes, runs, note }) {
    for (const _ of times(runs.large)) {
      await notePulumi(note, "pulumi unsafe", PHASES, sizes.base, {});
      note("pulumi small preview", (await timePulumi(PHASES.slice(0, 2), sizes.typing, {})).preview);
    }
  },

  checkpoints: ({ sizes, note }) => notePulumi(note, "pulumi", CREATE_AND_DESTROY, sizes.base, { checkpoints: true }),

  async gateway(bench) {
    const { browser, sizes, runs, note } = bench;
    const provider = await startProvider();
    await withGateway(bench, provider, undefined, async (gateway) => {
      for (const _ of times(runs.base)) {
        const calls = [];
        const keepingCalls = ({ run }) => ({
          run: (...args) => run(...args).finally(() => calls.push(provider.takeCalls())),
        });
        await browser.withStack((stack) => life(keepingCalls(stack), sizes.base, note, "gateway"), { gateway });
        provider.empty();
        for (const [i, [phase]] of PHASES.entries()) note(`bare ${phase}`, await provider.repeat(phase, calls[i]));
        provider.empty();
        provider.takeCalls();
      }
    }).finally(provider.close);
  },

  async bucket(bench) {
    const { browser, sizes, runs, note } = bench;
    const [provider, minio] = [await startProvider(), await startTeamBucket()];
    const distant = await delayRequests(minio.url, BUCKET_MS);
    const lives = (label, server, phases, remoteOf) =>
      withGateway(bench, provider, bucketUrlOn(server.url), async (endpoint) => {
        for (const _ of times(runs.large))
          await browser.withStack((stack) => life(stack, sizes.base, note, label, phases), remoteOf(endpoint));
      });
    const both = (gateway) => ({ backend: gateway, gateway });
    try {
      await lives("bucket", minio, CREATE_AND_DESTROY, both);
      await lives("distant gateway", distant, PHASES.slice(0, 1), both);
      await lives("distant worker", distant, PHASES.slice(0, 1), (backend) => ({ backend }));
      note("distant best schedule", fewestRequests(sizes.base) * BUCKET_MS);
      for (const _ of times(runs.large))
        note("distant bare writes", await timeWrites(distant, fewestRequests(sizes.base)));
    } finally {
      provider.close();
      distant.close();
      await minio.stop();
    }
  },

  async "bucket-checkpoints"({ sizes, note }) {
    const minio = await startTeamBucket();
    const how = { checkpoints: true, bucket: bucketUrlOn(minio.url) };
    await notePulumi(note, "pulumi bucket", CREATE_AND_DESTROY, sizes.base, how).finally(minio.stop);
  },

  async terraform({ sizes, runs, note }) {
    for (const _ of times(runs.large)) await timeTerraform(sizes.base, note);
  },

  async worker({ browser, sizes: { base: count }, runs, note }) {
    for (const _ of times(runs.base)) {
      await browser.withStack(async (stack) => {
        const { create } = await life(stack, count, note, "worker");
        const commits = fewestCommits(count);
        const floor = await stack.call("command", "floor", { bytes: create.bytes, commits });
        note("floor", floor);
        note("best schedule", bestSchedule(count, CALL_MS, CALL_MS + floor / commits));
        note("worker create commits", create.commits, "");
        note("floor commits", commits, "");
        note("worker create bytes", create.bytes / 1e6, "MB");
      });
    }
    for (const _ of times(runs.large)) {
      await browser.withStack(async ({ run, call, reopen }) => {
        note("slow provider create", (await run("up", { count, callMs: CALL_MS })).ms);
        note("worker open", (await reopen()).ms);
        // What is left of a preview once the browser has compiled it, and then without its events.
        const preview = async (unheard) => (await run("preview", { count, edition: 1, unheard })).ms;
        for (const _ of times(WARM_UPS)) await preview();
        note("worker warm preview", await preview());
        note("worker unheard preview", await preview(true));
        note("worker export", (await call("exportedBytes")) / 1e6, "MB");
      });
    }
  },

  typing(bench) {
    const program = (label, count) => ({ label, count, text: yamlTree(count), start: "empty" });
    const { sizes, runs } = bench;
    return timeTyping(bench, [program("typing", sizes.typing), program("long typing", sizes.base)], runs.base * 4);
  },

  async typescript(bench) {
    const { sizes, runs, note } = bench;
    const [count, text] = [sizes.typing, awsTree(sizes.typing)];
    await timeTyping(bench, [{ label: "typescript typing", count, text, start: "script" }], runs.base * 2);
    const long = { label: "long typescript", count: sizes.base, text: awsTree(sizes.base), start: "script" };
    await timeTyping(bench, [long], runs.large);
    for (const _ of times(runs.base)) note("mocked node", await timeMockedNode(text, count));
  },

  async large({ browser, sizes: { large: count }, runs, note }) {
    for (const _ of times(runs.large)) {
      await browser.withStack(async (stack) =>
        note("large longest task", (await life(stack, count, note, "large")).create.longestTask),
      );
      await browser.withStack(async ({ run, call, heap, reopen }) => {
        await run("up", { count });
        await call("command", "forget");
        const deployed = await heap();
        note("large export", (await call("exportedBytes")) / 1e6, "MB");
        note("large open", (await reopen()).ms);
        // The program gives every resource the same tags object, and a state that is read back does not share it.
        note("large heap", Math.max(deployed, await heap()) / 1e6, "MB");
      });
    }
  },

  async shapes({ browser, sizes, runs, note }) {
    for (const [name, { size, shape = name, next, op }] of Object.entries(AWKWARD)) {
      for (const scale of bothScales(runs.shapes)) {
        const count = sizes[scale] * size;
        await browser.withStack(async ({ run }) => {
          const created = await run("up", { shape, count });
          const result = next ? await run("up", { shape, count, ...next }) : created;
          if (op) expectCount(result, op, op === "same" ? count + 1 : count);
          note(`${name} ${scale}`, result.ms);
        });
      }
    }
  },

  async paths(bench) {
    const { browser, sizes, runs, note } = bench;
    const [provider, minio] = [await startProvider(), await startTeamBucket()];
    await withGateway(bench, provider, bucketUrlOn(minio.url), async (gateway) => {
      for (const [name, { onPage, remote }] of Object.entries(PATHS))
        for (const scale of bothScales(runs.shapes)) {
          const lifeOf = ({ run }) => life({ run: (op, spec) => run(op, { ...spec, onPage }) }, sizes[scale], () => {});
          const phases = Object.values(await browser.withStack(lifeOf, remote(gateway)));
          note(
            `${name} ${scale}`,
            phases.reduce((sum, { ms }) => sum + ms, 0),
          );
          provider.takeCalls();
        }
    }).finally(() => Promise.all([provider.close(), minio.stop()]));
  },

  async "command-lines"({ sizes, runs, note }) {
    for (const [name, way] of Object.entries(COMMAND_LINES))
      for (const scale of bothScales(runs.shapes)) note(`${name} ${scale}`, await timeCommandLine(way, sizes[scale]));
  },

  async history({ browser, sizes: { typing: count, updates }, note }) {
    await browser.withStack(async ({ run, call, reopen }) => {
      for (let edition = 0; edition <= updates; edition++) {
        await run("up", { count, edition });
        const when = { [updates / 5]: "early", [updates]: "late" }[edition];
        if (!when) continue;
        note(`history ${when} storage`, (await call("storedBytes")) / 1e6, "MB");
        for (const _ of times(5)) note(`history ${when} open`, (await reopen()).ms);
      }
    });
  },

  async huge({ browser, sizes: { huge: count }, note }) {
    await browser.withStack(async ({ run, reopen }) => {
      note("huge create", (await run("up", { count })).ms);
      const { ms, resources } = await reopen();
      if (resources !== count + 2) throw new Error(`The reopened stack has ${resources} resources`);
      note("huge open", ms);
    });
  },
};
