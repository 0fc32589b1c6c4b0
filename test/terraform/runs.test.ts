// Whole runs on a Terraform provider: through the gateway, and on the command line.
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../../src/entries/gateway.ts";
import { defineProgram } from "../../src/entries/program.ts";
import { parseSchema } from "../../src/providers/schema/parse.ts";
import { createEngine } from "../../src/stack/engine.ts";
import { cli, project } from "../cli/support.ts";
import { failureOf } from "../gateway/support.ts";
import { NOTE, startStandIn } from "./stand-in.ts";
import { hostOf } from "./support.ts";

const yaml = (properties, more = {}) =>
  JSON.stringify({ name: "shop", runtime: "yaml", resources: { one: { type: "notes:Note", properties } }, ...more });
const messagesOf = ({ diagnostics }) => diagnostics.map(({ message }) => message).join("\n");

async function open() {
  const standIn = await startStandIn(5);
  const { url, token, close } = await startGateway({ terraform: { notes: standIn.path } });
  onTestFinished(close);
  const engine = await createEngine({ storage: "memory" });
  onTestFinished(() => engine.close());
  const connection = { gateway: { url, token } };
  return { standIn, stack: await engine.selectStack({ project: "shop", stack: "dev", mode: "real", connection }) };
}

test("a package under `packages` is deployed, type-checked and destroyed", async () => {
  const { standIn, stack } = await open();
  const packages = { notes: { source: "terraform-provider", version: "0.14.0", parameters: ["acme/notes", "1.2.3"] } };
  const size = "9007199254740993";
  const result = await stack.up({
    program: yaml({ title: "a", size }, { packages, outputs: { size: "${one.size}" } }),
  });
  expect([messagesOf(result), result.outputs]).toEqual(["", { size }]);
  const { resources } = await stack.snapshot();
  expect(resources.map(({ type }) => type)).toEqual(["pulumi:pulumi:Stack", "pulumi:providers:notes", NOTE]);
  expect(resources[1].inputs).toMatchObject({ version: "1.2.3", __internal: { name: "terraform-provider" } });

  const misspelt = yaml({ title: "a", style: { fontNam: "x" } }, { packages });
  expect((await failureOf(stack.preview({ program: misspelt }))).message).toMatch(/fontNam\b.*fontName/s);
  expect((await stack.destroy()).status).toBe("succeeded");
  expect(standIn.notes.size).toBe(0);
});

test("a create whose provider is lost stays pending, and is not sent again", async () => {
  const { standIn, stack } = await open();
  standIn.before = (call) => (call === "applyResourceChange" ? standIn.hangUp() : undefined);
  const program = yaml({ title: "a" });
  expect((await failureOf(stack.up({ program }))).code).toBe("outcome-unknown");
  expect((await stack.snapshot()).pending).toMatchObject([{ type: "creating" }]);
  await failureOf(stack.up({ program }));
  expect(standIn.callsOf("applyResourceChange")).toHaveLength(1);
});

test("a half-made object that cannot be found is made again, if the next run does not find it either", async () => {
  const { standIn, stack } = await open();
  standIn.before = (call) => {
    if (call === "readResource") standIn.notes.clear();
    return call === "applyResourceChange" ? ["Rolled back"] : undefined;
  };
  const program = yaml({ title: "a" });
  expect((await failureOf(stack.up({ program }))).code).toBe("init-failed");
  standIn.before = () => {};
  await stack.up({ program });
  expect([...standIn.notes.keys()]).toEqual(["note-2"]);
  expect((await stack.snapshot()).resources.at(-1).refreshBeforeUpdate).toBeFalsy();
});

test.each([
  ["is not there", "failed", []],
  ["shows late", "succeeded", [{ text: "t" }]],
])("an error hook's retry finds out that a half-made object %s", async (fate, status, notes) => {
  const { standIn, stack } = await open();
  let hidden: unknown;
  standIn.before = (call) => {
    if (call === "applyResourceChange" && !hidden) return ["Not ready"];
    if (call !== "readResource" || hidden) return undefined;
    hidden = standIn.notes.get("note-1");
    standIn.notes.clear();
  };
  const program = defineProgram(({ resource, errorHook }) => {
    const again = errorHook("again", ({ errors }) => {
      if (fate === "shows late") standIn.notes.set("note-1", hidden);
      return errors.length < 2;
    });
    resource(NOTE, "one", { title: "a", text: "t" }, { hooks: { onError: [again] } });
  });
  const result = await stack.up({ program }).catch((error) => error.result);
  expect([result.status, [...standIn.notes.values()]]).toMatchObject([status, notes]);
  await stack.up({ program });
  expect([...standIn.notes.values()]).toMatchObject([{ text: "t" }]);
});

test("a sensitive argument that the program left plain is hidden where the provider quotes it", async () => {
  const { stack } = await open();
  const found = { "fn::invoke": { function: "notes:getSearch", arguments: { title: "a", key: "hunter2" } } };
  const refused = await failureOf(stack.preview({ program: yaml({ title: "a" }, { variables: { found } }) }));
  expect(refused.message).toContain("[secret] opens nothing");
});

test("the words of a dynamic value are not taken for secrets", async () => {
  const { standIn, stack } = await open();
  await stack.up({ program: yaml({ title: "a", extra: { colour: "crimson" } }) });
  standIn.before = (call) => (call === "applyResourceChange" ? ["The object is crimson"] : undefined);
  expect((await failureOf(stack.destroy())).message).toContain("The object is crimson");
});

test("an object whose secrets were not stored, for want of a passphrase, can still be destroyed", async () => {
  const standIn = await startStandIn(6);
  const properties = { title: "a", extra: { a_b: 1 }, style: { fontName: "serif" } };
  const { args } = project({ "Pulumi.yaml": yaml(properties) });
  const flags = [...args, "--terraform", `notes=${standIn.path}`];
  expect((await cli(["up", ...flags])).err).toContain("null for each secret");
  expect((await cli(["destroy", ...flags], { PULUMI_CONFIG_PASSPHRASE: "words" })).status).toBe(0);
  expect(standIn.notes.size).toBe(0);
  expect(standIn.callsOf("upgradeResourceState")[0].version).toBe(1n);
});

test("the command line takes --terraform, and writes no secret in the clear", async () => {
  const standIn = await startStandIn(6);
  const { args, read } = project({ "Pulumi.yaml": yaml({ title: "a", passwordWo: "hunter2" }) });
  const env = { PULUMI_CONFIG_PASSPHRASE: "words" };
  const { status, out, err } = await cli(["up", ...args, "--terraform", `notes=${standIn.path}`], env);
  expect([status, standIn.notes.size]).toEqual([0, 1]);
  expect(out + err + read("s.json")).not.toMatch(/hunter2|token-of/);
});

test("its schema becomes Pulumi's", async () => {
  const schema = await parseSchema(
    await hostOf({ terraform: { notes: (await startStandIn(6)).path } }).schema("notes"),
  );
  const { inputs, outputs } = schema.resource("notes:Note");
  const where = (shapes, flag) => Object.keys(shapes).filter((key) => shapes[key][flag]);
  expect([where(inputs, "required"), where(inputs, "secret"), where(outputs, "secret")]).toEqual([
    ["title"],
    ["passwordWo"],
    ["token"],
  ]);
  expect([inputs.id, inputs.token, outputs.id]).toEqual([undefined, undefined, undefined]);
  expect(inputs.tags.type).toEqual({ kind: "array", element: { kind: "string" } });
  expect(Object.keys(schema.objectType(inputs.style.type.token))).toEqual(["fontName"]);
  expect(schema.objectType(inputs.owners.type.element.token).passCode.secret).toBe(true);
  expect(Object.keys(schema.function("notes:getSearch").outputs)).toEqual(["title", "ids", "key"]);
  expect(Object.keys(schema.resource("pulumi:providers:notes").inputs)).toEqual(["retries", "apiKey", "endpoints"]);
});
