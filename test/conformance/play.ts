// Plays a case on our engine, and compares each run with its recording.
import { isDeepStrictEqual } from "node:util";
import { toPulumiDeployment } from "../../src/formats/deployment.ts";
import { toPulumiEvent } from "../../src/formats/events.ts";
import { isDefaultProvider } from "../../src/model/urn.ts";
import { certaintyFaults, renameFaults, runFaults } from "./invariants.ts";
import { observe } from "./observe.ts";
import { URN_PREFIX } from "./scripted/program.ts";
import { ScriptedStack } from "./scripted/stack.ts";

const viaJson = (value) => JSON.parse(JSON.stringify(value));

/** The recorded engine passed neither option on to children. Today's does, unless the child says `false`. */
const inTodaysWords = (run) => ({
  ...run,
  program: run.program?.map((entry) => ({ protect: false, retainOnDelete: false, ...entry })),
});

/** The recorded engine announced no step for a resource that neither the program nor the run's targets reach. */
function asRecorded(events, { expect, options }) {
  if (!options?.targets) return events;
  const isUnannounced = ({ step }) =>
    step?.op === "same" && !expect?.steps?.[step.urn.replace(URN_PREFIX, "")]?.includes("same");
  const dropped = events.filter(
    (event) => event.kind === "resource-pre" && isUnannounced(event) && !isDefaultProvider(event.step.urn),
  );
  return events
    .filter((event) => !isUnannounced(event))
    .map((event) =>
      event.kind === "summary"
        ? { ...event, counts: { ...event.counts, same: (event.counts.same ?? 0) - dropped.length } }
        : event,
    );
}

/** `differences` are from Pulumi; `faults` break our own invariants. */
export async function playCase({ runs }) {
  const stack = new ScriptedStack();
  const providerIds = new Map();
  const differences = Array.isArray(runs) && runs.length > 0 ? [] : ["the case has no runs"];
  const faults = [];
  for (const [index, run] of (differences.length > 0 ? [] : runs.map(inTodaysWords)).entries()) {
    const label = (text) => `run ${index + 1} (${run.op}): ${text}`;
    const twin = stack.fork();
    const outcome = await stack.run(run);
    const { op } = run;
    const { deployment } = toPulumiDeployment({ snapshot: outcome.snapshot }, { showSecrets: true });
    const events = asRecorded(outcome.events, run).map((event) => toPulumiEvent(event));
    const actual = viaJson(
      observe(viaJson({ op, ok: outcome.status === "succeeded", events, log: outcome.calls, deployment }), providerIds),
    );
    differences.push(...(run.expect ? compare(run.expect, actual) : ["it has no `expect`"]).map(label));

    faults.push(...runFaults(outcome).map(label));
    if (op !== "preview") continue;
    faults.push(...(await renameFaults(twin, run, outcome)).map(label));
    faults.push(...certaintyFaults(outcome, await twin.run({ ...run, op: "up" })).map(label));
  }
  return { differences, faults };
}

function compare(expected, actual) {
  const differing = (path, a = {}, b = {}) =>
    [...new Set([...Object.keys(a), ...Object.keys(b)])]
      .filter((key) => !isDeepStrictEqual(a[key], b[key]))
      .map((key) => ({
        key,
        text: `${path}${key}: expected ${JSON.stringify(a[key])}, got ${JSON.stringify(b[key])}`,
      }));
  const byIdentity = (state = []) =>
    Object.fromEntries(state.map((resource) => [`${resource.urn} ${resource.id ?? ""}`.trim(), resource]));

  return differing("", expected, actual).flatMap(({ key, text }) => {
    let details = [];
    if (key === "steps") details = differing("steps of ", expected.steps, actual.steps);
    if (key === "state") {
      const [a, b] = [byIdentity(expected.state), byIdentity(actual.state)];
      details = differing("state of ", a, b).flatMap((one) =>
        a[one.key] && b[one.key] ? differing(`state of ${one.key}, `, a[one.key], b[one.key]) : one,
      );
    }
    return details.length > 0 ? details.map((detail) => detail.text) : text;
  });
}
