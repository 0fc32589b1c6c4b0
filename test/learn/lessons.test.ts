import { createEngine } from "stackstep/engine";
import { describe, expect, onTestFinished, test } from "vitest";
import { play, startLesson } from "../../playground/learn/lesson/actions.ts";
import { LESSONS } from "../../playground/learn/lesson/catalogue.ts";
import { evidenceOf, holds } from "../../playground/learn/lesson/check.ts";

async function start(name) {
  const engine = await createEngine({ storage: "memory" });
  onTestFinished(() => engine.close({ abrupt: true }));
  const lesson = LESSONS.get(name);
  const recorder = await startLesson(engine, lesson);
  const unmet = () => lesson.check.filter((condition) => !holds(condition, evidenceOf(recorder))).map(({ say }) => say);
  return { lesson, recorder, unmet };
}

describe.each([...LESSONS.keys()])("%s", (name) => {
  test("fails at its start, and passes only at the end of its solution", async () => {
    const { lesson, recorder, unmet } = await start(name);
    for (const action of lesson.solution.actions) {
      expect(unmet()).not.toEqual([]);
      await play(recorder, [action], "solution");
    }
    expect(unmet()).toEqual([]);
  });

  test("is passed by just pressing Deploy only if it is there to be watched", async () => {
    const { recorder, unmet } = await start(name);
    for (let presses = 0; presses < 2; presses++) {
      await recorder.session.start("deploy");
      await recorder.session.planned();
    }
    expect(unmet().length === 0).toBe(name === "cascade");
  });
});

const ANSWERS = {
  "update-and-replace": { web: "will replace", api: "update", worker: "same" },
  unknowns: { dns: "update", files: "same", note: "may replace" },
  cascade: { account: "will replace", web: "update", backups: "same" },
  aliases: { orders: "create", db: "delete" },
  drift: { files: "same", web: "same" },
};

test.each([...LESSONS].filter(([, { predict }]) => predict).map(([name]) => name))(
  "the engine plans what %s teaches",
  async (name) => {
    const { lesson, recorder } = await start(name);
    const asked = recorder.session.planner.result.changes.filter((change) =>
      lesson.predict.resources.includes(change.name),
    );
    const planned = asked.map(({ name, op, certainty }) => [name, certainty ? `${certainty} ${op}` : op]);
    expect(Object.fromEntries(planned)).toEqual(ANSWERS[name]);
  },
);

test("the aliases lesson offers the alias that its hint promises", async () => {
  const { recorder } = await start("aliases");
  expect(recorder.session.planner.result.changes.find(({ name }) => name === "orders").rename.alias).toEqual({
    name: "db",
  });
});
