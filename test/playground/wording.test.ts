// Where the playground reads the engine's sentences, or words a thing as the elements do, the two must stay in step.
import { createEngine } from "stackstep/engine";
import { requirementsOf } from "stackstep/yaml";
import { expect, onTestFinished, test } from "vitest";
import { namedFiles } from "../../playground/files/named-files.ts";
import { deletesOldObject, planSummary } from "../../playground/panels/summary.ts";
import { Session } from "../../playground/session/session.ts";
import { messageView } from "../../playground/ui/notices.ts";
import { groupOf, labelOf, withoutUrns } from "../../src/elements/wording.ts";
import { fillMissingFiles } from "../../src/program/nodejs/sdk-patches.ts";
import { change } from "../elements/changes.ts";

async function open(yaml) {
  const engine = await createEngine({ storage: "memory" });
  const stack = await engine.createStack({ project: "shop", stack: "dev", mode: "simulated" });
  const session = await Session.open(engine, stack, { yaml }, { practice: true });
  onTestFinished(async () => {
    await session.close();
    await engine.close();
  });
  await session.planned();
  return session;
}

const MISSING = [
  { path: "motd.txt", folder: false },
  { path: "www", folder: true },
];

test("a YAML program's computed paths are learnt from its preview", async () => {
  const yaml = `name: shop
runtime: yaml
config: { file: { default: motd.txt }, folder: { default: www } }
outputs:
  text: { fn::readFile: "\${file}" }
  site: { fn::fileArchive: "\${folder}" }
`;
  expect(requirementsOf(yaml).files).toEqual([]);
  expect(new Set(namedFiles(await open(yaml), requirementsOf(yaml)))).toEqual(new Set(MISSING));
});

test("what a TypeScript program failed to read is learnt from its preview", () => {
  function absent() {
    throw Object.assign(new Error("absent"), { code: "ENOENT" });
  }
  const [fs, diagnostics] = [{ readFileSync: absent, readdirSync: absent, promises: {} }, []];
  fillMissingFiles(fs, (message) => diagnostics.push({ code: "not-found", message }));
  fs.readFileSync("motd.txt");
  fs.readdirSync("www");
  expect(namedFiles({ planner: { result: { diagnostics } } }, { files: [] })).toEqual(MISSING);
});

test.each(["deploy", "destroy"])("a %s that an interrupted create holds up names the page's buttons", async (kind) => {
  const session = await open("name: shop\nruntime: yaml\nresources: { logs: { type: demo:Bucket } }");
  await session.apply(({ cloud }) => cloud.configure({ faults: [{ method: "create", delayMs: 600_000, times: 1 }] }));
  const run = session.start("deploy");
  await expect.poll(async () => (await session.stack.cloud.settings()).faults).toEqual([]);
  await session.pullThePlug();
  await run;
  const { diagnostics } = (await session.start(kind)).result;
  expect(diagnostics.filter(({ code }) => code === "pending-operation")).toMatchObject([
    { message: expect.stringMatching(/\. Press “Adopt it” or “It was never made” first\.$/) },
  ]);
});

test.each([
  ["urn:pulumi:dev::shop::demo:index:Bucket::logs failed", "logs failed"],
  ["needs urn:pulumi:dev::shop::a:b:Site$aws:s3/bucket:Bucket::my::logs", "needs my::logs"],
  ["urn:pulumi:dev::shop is no URN", "urn:pulumi:dev::shop is no URN"],
])("the page and the elements shorten %s alike", (message, short) => {
  expect([messageView(message).join(""), withoutUrns(message)]).toEqual([short, short]);
});

test.each([
  ["same", "delete-replaced", "1 to delete", "delete", "delete old object", true],
  ["same", "discard-replaced", "1 to discard", "discard", "discard old object", false],
  ["update", "delete-replaced", "1 to update, 1 to delete", "update", "update, delete old object", true],
  ["discard", "delete-replaced", "1 to delete, 1 to discard", "discard", "discard, delete old object", true],
  ["delete", "delete-replaced", "1 to delete", "delete", "delete", false],
])("the page and the elements agree on %s with a leftover %s", (op, removal, ...expected) => {
  const both = change("a", op, { steps: [op, removal] });
  expect([planSummary([both]), groupOf(both), labelOf(both), deletesOldObject(both)]).toEqual(expected);
});
