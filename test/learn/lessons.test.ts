// The lessons in TypeScript need a browser, and are played in test/browser/learn.
import { readdirSync, readFileSync } from "node:fs";
import { createEngine } from "stackstep/engine";
import { describe, expect, onTestFinished, test } from "vitest";
import { play, startLesson } from "../../playground/learn/lesson/actions.ts";
import { audit } from "../../playground/learn/lesson/audit.ts";
import { LESSONS } from "../../playground/learn/lesson/catalogue.ts";
import { evidenceOf, standingIn } from "../../playground/learn/lesson/check.ts";
import { readLesson } from "../../playground/learn/lesson/parse.ts";

const FOLDER = new URL("../../playground/lessons/", import.meta.url);
const IN_YAML = [...LESSONS].filter(([, { files }]) => !files);
const newEngine = () => createEngine({ storage: "memory" });

async function start(name) {
  const engine = await newEngine();
  onTestFinished(() => engine.close({ abrupt: true }));
  const lesson = LESSONS.get(name);
  const recorder = await startLesson(engine, lesson);
  return { lesson, recorder, standing: () => standingIn(lesson, evidenceOf(recorder)) };
}

test.each([...LESSONS])("%s has wrong answers, each with the actions that lead to it", (_name, { wrong }) => {
  expect(wrong.length).toBeGreaterThan(1);
  expect(wrong.filter(({ actions }) => !actions)).toEqual([]);
});

describe.each(IN_YAML.map(([name]) => name))("%s", (name) => {
  test("passes only at the end of its solution, which is never taken for a mistake", async () => {
    const { lesson, recorder, standing } = await start(name);
    for (const action of lesson.solution.actions) {
      expect(standing()).toMatchObject({ passed: false, mistake: undefined });
      await play(recorder, [action], ["solution"]);
    }
    expect(standing().passed).toBe(true);
  });

  test("refuses each wrong answer with its own words, and names only what exists", async () => {
    const file = readdirSync(FOLDER).find((each) => each.replace(/^\d+-/, "") === `${name}.yaml`);
    expect(await audit(readLesson(readFileSync(new URL(file, FOLDER)), file), newEngine)).toEqual([]);
  });

  test("is not passed by just pressing Deploy", async () => {
    const { recorder, standing } = await start(name);
    for (let presses = 0; presses < 2; presses++) {
      await recorder.session.start("deploy");
      await recorder.session.planned();
    }
    expect(standing().passed).toBe(false);
  });
});

test("the old address does not pass for the server's", async () => {
  const { recorder, standing } = await start("unknowns");
  const { ip } = recorder.session.view.objects.find(({ type }) => type.endsWith("Server")).outputs;
  const edit = {
    find: "${web.ip} # was address.txt\n      content: soon",
    replace: `address.txt\n      content: ${ip}`,
  };
  await play(recorder, [{ edit }, { run: "deploy" }], ["wrong"]);
  expect(standing()).toMatchObject({
    passed: false,
    mistake: { say: expect.stringContaining("out of date"), final: false },
  });
});

test("leaving out what a policy sets is a right answer", async () => {
  const { recorder, standing } = await start("policies");
  const edit = { find: "public: true\n      versioning: false", replace: "public: false" };
  await play(recorder, [{ run: "deploy", fails: true }, { edit }, { run: "deploy" }], ["solution"]);
  expect(standing().passed).toBe(true);
});

test("after a create-first replacement is interrupted, `adopt` takes the new object", async () => {
  const { recorder } = await start("update-and-replace");
  const idOf = () => recorder.session.view.snapshot.resources.find((it) => it.urn.endsWith("::web") && !it.delete).id;
  const old = idOf();
  await play(
    recorder,
    [{ run: "deploy", crashAfter: { call: "create", resource: "web" } }, { adopt: "web" }],
    ["setup"],
  );
  expect(idOf()).not.toBe(old);
});

const ANSWERS = {
  "update-and-replace": { web: "will replace", api: "update", worker: "same" },
  unknowns: { dns: "update", files: "same", note: "may replace" },
  cascade: { account: "will replace", web: "update", cache: "will replace", backups: "same" },
  aliases: { orders: "create", db: "delete" },
  drift: { files: "same", web: "same" },
};

test.each(IN_YAML.filter(([, { predict }]) => predict).map(([name]) => name))(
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
