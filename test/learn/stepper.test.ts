import { readFileSync } from "node:fs";
import { createEngine } from "stackstep/engine";
import { expect, onTestFinished, test, vi } from "vitest";
import { play, startLesson } from "../../playground/learn/lesson/actions.ts";
import { LESSONS } from "../../playground/learn/lesson/catalogue.ts";
import { parseLesson } from "../../playground/learn/lesson/parse.ts";
import { narrate } from "../../playground/learn/stepper/narration.ts";
import { STOPS } from "../../playground/learn/stepper/timeline.ts";

async function start(lesson) {
  const engine = await createEngine({ storage: "memory" });
  onTestFinished(() => engine.close({ abrupt: true }));
  return startLesson(engine, lesson);
}

/** Starts a deployment paused, and gives a function that advances it and says where it stopped. */
async function stepThrough(recorder) {
  recorder.stepping = true;
  const ended = recorder.session.start("deploy");
  const { recording } = recorder;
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

test("a paused run changes nothing until it is resumed, and its past can be seen again", async () => {
  const recorder = await start(LESSONS.get("first-create"));
  const { ended, timeline, advance } = await stepThrough(recorder);
  expect(await advance(STOPS.step)).toBe("`net` enters the state");
  expect(await recorder.session.stack.cloud.list()).toHaveLength(1);

  timeline.seek(timeline.moments.findIndex(({ call }) => call?.method === "create"));
  const { objects, snapshot } = timeline.moment;
  expect([objects.length, custom(snapshot).length, snapshot.pending.length]).toEqual([1, 0, 1]);
  expect(await advance(STOPS.step)).toBe("`net` enters the state");
  // Check changes nothing, so the engine may have made it while the outcome of `net` was being written.
  expect(await advance(STOPS.call)).toMatch(/^(Check|Create) `web`: /);
  expect(await advance(STOPS.end)).toBe("Succeeded");
  await ended;
  expect(custom(timeline.moments.at(-2).snapshot).map(({ id }) => id)).toEqual(
    custom(recorder.session.view.snapshot).map(({ id }) => id),
  );
});

test("the plug can be pulled at every moment, and cloud and state agree after recovery", async () => {
  const lesson = LESSONS.get("cascade");
  const whole = await start(lesson);
  await whole.play("deploy");
  const risky = whole.recording.timeline.moments.flatMap(({ snapshot }, i) => (snapshot.pending.length > 0 ? i : []));
  expect(risky.length).toBeGreaterThan(10);

  for (const at of risky) {
    const recorder = await start(lesson);
    const run = await recorder.play("deploy", { crashAt: () => recorder.recording.timeline.cursor === at });
    expect(run.status).toBe("interrupted");
    for (const { type, resource } of recorder.session.view.snapshot.pending) {
      const name = resource.urn.split("::").at(-1);
      const made = recorder.session.view.objects.some(({ urn }) => urn === resource.urn);
      if (type === "creating") await play(recorder, [made ? { adopt: name } : { drop: name }], "recovery");
    }
    await play(recorder, [{ run: "deploy" }], `deployment after moment ${at}`);
    const ids = (things) => things.map(({ id }) => id).sort();
    expect(ids(recorder.session.view.objects)).toEqual(ids(custom(recorder.session.view.snapshot)));
  }
});

test("a cancelled run records the call in hand", async () => {
  const recorder = await start(LESSONS.get("first-create"));
  const { ended, advance } = await stepThrough(recorder);
  await advance(({ call }) => call?.method === "create");
  recorder.session.run.cancel();
  expect((await ended).status).toBe("cancelled");
  const { snapshot, objects } = recorder.session.view;
  expect([custom(snapshot).length, snapshot.pending.length, objects.length]).toEqual([1, 0, 1]);
});

test("no moment holds a secret", async () => {
  const lesson = parseLesson(readFileSync(new URL("fixtures/format-1.yaml", import.meta.url)));
  const program = `${lesson.program}      env: { KEY: "\${key}" }\nconfig:\n  key: { type: string, secret: true }\n`;
  const recorder = await start({ ...lesson, program, secrets: { key: "marked-secret" }, setup: [] });
  await play(recorder, lesson.solution.actions, "solution");
  const recorded = JSON.stringify([recorder.recording.timeline.moments, recorder.recording.run.events]);
  expect(recorded).toContain('"KEY"');
  expect(recorded).not.toContain("marked-secret");
});

test("a set-up that goes wrong names its action", async () => {
  const lesson = { ...LESSONS.get("first-create"), setup: [{ run: "deploy" }, { remove: "nobody" }] };
  await expect(start(lesson)).rejects.toThrow(`The lesson's setup[1] failed: the cloud has no "nobody"`);
});
