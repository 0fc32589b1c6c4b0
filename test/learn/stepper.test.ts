import { readFileSync } from "node:fs";
import { createEngine } from "stackstep/engine";
import { expect, onTestFinished, test, vi } from "vitest";
import { play, startLesson } from "../../playground/learn/lesson/actions.ts";
import { LESSONS } from "../../playground/learn/lesson/catalogue.ts";
import { parseLesson } from "../../playground/learn/lesson/parse.ts";
import { narrate } from "../../playground/learn/workshop/narration.ts";
import { STOPS } from "../../playground/learn/workshop/timeline.ts";

async function start(lesson) {
  const engine = await createEngine({ storage: "memory" });
  onTestFinished(() => engine.close({ abrupt: true }));
  return startLesson(engine, lesson);
}

/** Starts a deployment paused, and gives a function that advances it and says where it stopped. */
async function stepThrough(workshop) {
  const ended = workshop.run("deploy", { stepping: true });
  const { recording } = workshop;
  const { timeline } = recording;
  const rest = () => vi.waitUntil(() => timeline.paused || !timeline.running, { timeout: 30_000, interval: 2 });
  await rest();
  const advance = async (stop) => {
    timeline.advance(stop);
    await rest();
    return narrate(recording, timeline.cursor).title;
  };
  return { ended, timeline, advance };
}

const custom = ({ resources }) => resources.filter(({ type }) => type.startsWith("demo:"));

test("a paused run changes nothing until it is let on, and its past can be seen again", async () => {
  const workshop = await start(LESSONS.get("first-create"));
  const { ended, timeline, advance } = await stepThrough(workshop);
  expect(await advance(STOPS.step)).toBe("`net` enters the state");
  expect(await workshop.stack.cloud.list()).toHaveLength(1);

  timeline.seek(timeline.moments.findIndex(({ call }) => call?.method === "create"));
  const { objects, snapshot } = timeline.moment;
  expect([objects.length, custom(snapshot).length, snapshot.pending.length]).toEqual([1, 0, 1]);
  expect(await advance(STOPS.step)).toBe("`net` enters the state");
  // Check changes nothing, so the engine may have made it while the outcome of `net` was being written.
  expect(await advance(STOPS.call)).toMatch(/^(Check|Create) `web`: /);
  expect(await advance(STOPS.end)).toBe("Succeeded");
  await ended;
  expect(custom(timeline.moments.at(-2).snapshot).map(({ id }) => id)).toEqual(
    custom(workshop.snapshot).map(({ id }) => id),
  );
});

test("the plug can be pulled at every moment, and cloud and state agree after recovery", async () => {
  const lesson = LESSONS.get("cascade");
  const whole = await start(lesson);
  await whole.run("deploy");
  const risky = whole.recording.timeline.moments.flatMap(({ snapshot }, i) => (snapshot.pending.length > 0 ? i : []));
  expect(risky.length).toBeGreaterThan(10);

  for (const at of risky) {
    const workshop = await start(lesson);
    const run = await workshop.run("deploy", { crashAt: () => workshop.recording.timeline.cursor === at });
    expect(run.status).toBe("interrupted");
    for (const { type, resource } of workshop.snapshot.pending) {
      const name = resource.urn.split("::").at(-1);
      const made = workshop.objects.some(({ urn }) => urn === resource.urn);
      if (type === "creating") await play(workshop, [made ? { adopt: name } : { drop: name }], "recovery");
    }
    await play(workshop, [{ run: "deploy" }], `deployment after moment ${at}`);
    const ids = (things) => things.map(({ id }) => id).sort();
    expect(ids(workshop.objects)).toEqual(ids(custom(workshop.snapshot)));
  }
});

test("a cancelled run records the call in hand", async () => {
  const workshop = await start(LESSONS.get("first-create"));
  const { ended, advance } = await stepThrough(workshop);
  await advance(({ call }) => call?.method === "create");
  workshop.cancel();
  expect((await ended).status).toBe("cancelled");
  expect([custom(workshop.snapshot).length, workshop.snapshot.pending.length, workshop.objects.length]).toEqual([
    1, 0, 1,
  ]);
});

test("no moment holds a secret", async () => {
  const lesson = parseLesson(readFileSync(new URL("fixtures/format-1.yaml", import.meta.url)));
  const program = `${lesson.program}      env: { KEY: "\${key}" }\nconfig:\n  key: { type: string, secret: true }\n`;
  const workshop = await start({ ...lesson, program, secrets: { key: "marked-secret" }, setup: [] });
  await play(workshop, lesson.solution.actions, "solution");
  const recorded = JSON.stringify([workshop.recording.timeline.moments, workshop.recording.events]);
  expect(recorded).toContain('"KEY"');
  expect(recorded).not.toContain("marked-secret");
});

test("a set-up that goes wrong names its action", async () => {
  const lesson = { ...LESSONS.get("first-create"), setup: [{ run: "deploy" }, { remove: "nobody" }] };
  await expect(start(lesson)).rejects.toThrow(`The lesson's setup[1] failed: the cloud has no "nobody"`);
});
