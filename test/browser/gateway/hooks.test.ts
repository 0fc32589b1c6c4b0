// Transforms and hooks across the worker's boundary, and across the gateway's.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesProvider, fixture, redeem, tempFolder } from "../../gateway/support.ts";
import { startCommand } from "../support/servers.ts";
import { messagesOf, setUpPages } from "./driver.ts";

const { open, origin } = setUpPages();

async function gateway() {
  const root = tempFolder();
  const flags = [
    "--origin",
    origin(),
    "--plugin",
    `files=${filesProvider}/index.js`,
    "--program",
    fixture("hooks-program"),
  ];
  const { url: link } = await startCommand(
    ["gateway", "--port", "0", ...flags],
    { FILES_ROOT: root },
    /http:\S+code=\S+/,
  );
  return {
    root,
    tab: await open({ gateway: await redeem(link) }),
    read: (name) => readFileSync(join(root, name), "utf8"),
  };
}

test("a Node program's transforms and hooks run, and its delete hooks only with the program", async () => {
  const { root, tab, read } = await gateway();
  const hooks = () => read("hooks.log").trim().split("\n");
  for (const name of ["given", "taken"]) writeFileSync(join(root, `${name}.txt`), name);
  const program = { gateway: true };

  const made = await tab.run("up", { program });
  expect(read("site/about.html")).toMatch(/<P>HELLO<\/P>\n \(signed\)$/);
  expect([read("taken.txt"), made.outputs.read]).toEqual(["mine (signed)", "given"]);
  expect(hooks().sort()).toEqual(["made key with a secret", "made site", "retry create taken"]);
  expect(JSON.stringify([made, await tab.call("snapshot")])).not.toContain("hunter2");

  const refused = await tab.attempt("destroy", {});
  expect([refused.code, messagesOf(refused)]).toEqual(["hook-missing", expect.stringContaining('("going")')]);
  await tab.run("destroy", { program, runProgram: true });
  expect(hooks().slice(3)).toEqual(["going site-about: true", "going site: false"]);
  expect([(await tab.call("snapshot")).resources, existsSync(join(root, "key.txt"))]).toEqual([[], false]);
});

test("those of a function on the page reach the children of a plugin's component", async () => {
  const { tab, read } = await gateway();
  await tab.page.evaluate(() => {
    globalThis.gone = [];
    globalThis.program = stackstep.defineProgram(({ remoteComponent, hook }) => {
      const hooks = { afterDelete: [hook("gone", ({ name }) => void gone.push(name))] };
      const plain = ({ custom, inputs, options }) =>
        custom ? { inputs: { ...inputs, content: "plain" }, options: { ...options, hooks } } : undefined;
      remoteComponent("files:index:Site", "site", { folder: "site" }, { transforms: [plain] });
    });
    return stack.up({ program });
  });
  expect(read("site/index.html")).toBe("plain");
  expect(await tab.page.evaluate(() => stack.destroy({ program, runProgram: true }).then(() => gone))).toEqual([
    "site-index",
  ]);
});
