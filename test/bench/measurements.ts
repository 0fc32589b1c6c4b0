// The groups of measurements. Each adds samples, by name, with `note`.
import { startGateway } from "./gateway.ts";
import { timePulumi } from "./pulumi.ts";
import { bestSchedule, fewestCommits } from "./schedule.ts";
import { timeTyping } from "./typing.ts";
import { AWKWARD, PHASES } from "./workloads.ts";

const CALL_MS = 50;
const times = (count) => Array.from({ length: count });

/** A run that did other work than it was meant to would give a figure that means nothing. */
function expectCount({ counts }, op, count) {
  if ((counts[op] ?? 0) !== count) throw new Error(`Expected ${count} of ${op}, and got ${JSON.stringify(counts)}`);
}

async function life({ run }, count, note, label) {
  const results = {};
  for (const [phase, op, edition] of PHASES) {
    results[phase] = await run(op, { count, edition });
    note(`${label} ${phase}`, results[phase].ms);
  }
  expectCount(results.create, "create", count + 1);
  expectCount(results.update, "update", Math.floor(count / 100));
  expectCount(results.destroy, "delete", count + 1);
  return results;
}

export const GROUPS = {
  async pulumi({ sizes, runs, note }) {
    const record = (label, phases) => {
      for (const [phase, ms] of Object.entries(phases)) note(`${label} ${phase}`, ms);
    };
    for (const _ of times(runs.slow)) record("pulumi", await timePulumi(PHASES, sizes.base, true));
    for (const _ of times(runs.large)) {
      record("pulumi unsafe", await timePulumi(PHASES, sizes.base, false));
      note("pulumi small preview", (await timePulumi(PHASES.slice(0, 2), sizes.typing, false)).preview);
    }
  },

  async gateway({ browser, sizes, runs, note }) {
    const gateway = await startGateway(browser.origin);
    try {
      for (const _ of times(runs.base))
        await browser.withStack((stack) => life(stack, sizes.base, note, "gateway"), gateway.endpoint);
    } finally {
      await gateway.close();
    }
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
      await browser.withStack(async ({ run, reopen }) => {
        note("slow provider create", (await run("up", { count, callMs: CALL_MS })).ms);
        note("worker open", (await reopen()).ms);
      });
    }
  },

  async typing({ browser, sizes, runs, note }) {
    for (const ms of await timeTyping(browser.context, sizes.typing, runs.base * 4)) note("typing", ms);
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
      for (const scale of times(runs.shapes).flatMap(() => ["base", "large"])) {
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
