// Usage: npm run -s bench -- [--quick] [--json] [--profile] [--runs N] [--only GROUP,...]
import { availableParallelism, cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { mapValues } from "../../src/model/values.ts";
import { buildPackage } from "../browser/support/index.ts";
import { installTools } from "../real/support/tools.ts";
import { openBrowser } from "./browser.ts";
import { GROUPS } from "./measurements.ts";
import { createProfiler, NO_PROFILER } from "./profile.ts";
import { pulumiVersion } from "./pulumi.ts";
import { judge } from "./targets.ts";

const FULL = {
  sizes: { base: 1000, large: 10_000, huge: 100_000, typing: 100, updates: 1000 },
  // The awkward shapes together take minutes.
  runs: { base: 5, large: 3, shapes: 1 },
  groups: Object.keys(GROUPS),
};
const QUICK = {
  sizes: { base: 100, large: 1000, huge: 2000, typing: 100, updates: 50 },
  runs: { base: 2, large: 1, shapes: 1 },
  groups: ["pulumi", "gateway", "worker"],
};

async function measure({ sizes, runs }, groups) {
  const unknown = groups.find((name) => !Object.hasOwn(GROUPS, name));
  if (unknown) throw new Error(`There is no group "${unknown}". The groups are ${Object.keys(GROUPS).join(", ")}`);
  installTools();
  const pulumi = pulumiVersion();
  const profiler = flags.profile ? createProfiler() : NO_PROFILER;
  const figures = {};
  const note = (name, value, unit = "ms") => {
    const samples = [...(figures[name]?.samples ?? []), value].sort((a, b) => a - b);
    const median = (samples[(samples.length - 1) >> 1] + samples[samples.length >> 1]) / 2;
    figures[name] = { unit, median, min: samples[0], max: samples.at(-1), samples };
  };
  await buildPackage();
  const browser = await openBrowser(profiler);
  try {
    for (const name of groups) {
      const [start, earlier] = [performance.now(), Object.keys(figures).length];
      console.error(`Measuring: ${name}`);
      // A group that fails must not cost the minutes that the others took.
      await GROUPS[name]({ browser, profiler, sizes, runs, note }).catch((error) => {
        console.error(`${name} failed: ${error.message}`);
        process.exitCode = 1;
      });
      // At once, so that a run which is cut short keeps what it has measured.
      printFigures(Object.entries(figures).slice(earlier));
      console.error(`${name} took ${Math.round((performance.now() - start) / 1000)} s\n`);
    }
  } finally {
    await browser.close();
  }
  profiler.print();
  const machine = {
    cpu: cpus()[0]?.model,
    cores: availableParallelism(),
    memoryGB: Math.round(totalmem() / 2 ** 30),
    node: process.version,
    chromium: browser.version,
    pulumi,
  };
  return { machine, sizes, figures, targets: judge(figures) };
}

const round = (value) => Number(value.toPrecision(3)).toLocaleString("en");

/** With --json, standard output holds the JSON alone. */
function printFigures(figures) {
  const print = flags.json ? console.error : console.log;
  for (const [name, { median, min, max, unit, samples }] of figures) {
    const spread = samples.length > 1 ? `median of ${samples.length}, from ${round(min)} to ${round(max)}` : "1 run";
    print(`${name.padEnd(32)}${`${round(median)} ${unit.padEnd(2)}`.padStart(12)}   ${spread}`);
  }
}

function printVerdicts({ machine, sizes, targets }) {
  for (const facts of [machine, sizes])
    console.log(
      Object.entries(facts)
        .flatMap(([name, value]) => (value ? `${name}: ${value}` : []))
        .join(", "),
    );
  console.log(`\n${"Ours".padEnd(26)}${"Against".padEnd(26)}${"Ratio".padEnd(16)}Target`);
  for (const { ours, theirs, ratio, faster, within, met } of targets) {
    const [found, wanted] = faster
      ? [`${round(ratio)}× faster`, `at least ${faster}×`]
      : [`${round(ratio)}×`, `at most ${within}×`];
    console.log(
      `${ours.padEnd(26)}${theirs.padEnd(26)}${found.padEnd(16)}${wanted.padEnd(15)}${flags.quick || flags.profile ? "" : met ? "met" : "MISSED"}`,
    );
  }
}

const { values: flags } = parseArgs({
  options: {
    quick: { type: "boolean" },
    json: { type: "boolean" },
    profile: { type: "boolean" },
    runs: { type: "string" },
    only: { type: "string" },
  },
});
try {
  const plan = flags.quick ? QUICK : FULL;
  if (flags.runs !== undefined && !/^[1-9]\d*$/.test(flags.runs))
    throw new Error("--runs takes a whole number above 0");
  const runs = flags.runs ? mapValues(plan.runs, () => Number(flags.runs)) : plan.runs;
  const result = await measure({ ...plan, runs }, [...new Set(flags.only?.split(",") ?? plan.groups)]);
  if (flags.json) console.log(JSON.stringify(result));
  else printVerdicts(result);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
