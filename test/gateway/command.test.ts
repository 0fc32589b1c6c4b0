import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../../src/rpc/connect.ts";
import { cli } from "../cli/support.ts";
import { creation, fixture, isAlive, PATIENT, RUN, redeem, startCommand, stubWorld, tempFolder } from "./support.ts";

test("the command keeps its token out of its output, and on Ctrl-C waits for a running change", async () => {
  const { folder, env, calls, slow, openGate } = stubWorld();
  const tokenFile = join(folder, "token");
  const args = ["gateway", "--port", "0", "--plugin", `stub=${fixture("stub-plugin.cjs")}`, "--token-file", tokenFile];
  const { child, exited, output, link } = await startCommand(args, env);
  const gateway = await redeem(link);
  expect(readFileSync(tokenFile, "utf8").trim()).toBe(gateway.token);
  expect(statSync(tokenFile).mode & 0o777).toBe(0o600);

  const remote = connect({ gateway: { url: gateway.url, token: readFileSync(tokenFile, "utf8") } });
  const creating = (await remote.host.load({ name: "stub" }, RUN, () => {})).create(creation("a", slow));
  await expect.poll(() => calls("create").length, PATIENT).toBe(1);
  child.kill("SIGINT");
  await expect.poll(output, PATIENT).toContain("Waiting for running changes");
  openGate();
  const [{ id, pid }] = calls("create");
  expect((await creating).id).toBe(id);
  await remote.close();
  expect(await exited).toBe(0);
  expect(isAlive(pid)).toBe(false);
  expect(output()).not.toContain(gateway.token);
});

test.each([
  [["gateway", "--port", "eighty"], 1, "--port takes a whole number"],
  [["gateway", "--port", ""], 1, "--port takes a whole number"],
  [["gateway", "--plugin", "aws"], 1, "--plugin takes NAME=PATH"],
  [["gateway", "--yaml", "no-such.yaml"], 1, "no-such.yaml does not exist"],
  [["gateway", "--host", "0.0.0.0"], 2, "See: stackstep gateway --help"],
  [["gateway", "extra"], 2, "See: stackstep gateway --help"],
  [["serve", "--port", "65536"], 1, "--port takes a whole number"],
  [["serve", "--schema", "no-such.json"], 1, "no-such.json does not exist"],
  [["serve", "--schema", fixture("stub-plugin.cjs")], 1, "stub-plugin.cjs: "],
  [["serve", "--open"], 2, "See: stackstep serve --help"],
])("%j is a clear error", async (args, status, message) => {
  const result = await cli(args);
  expect(result).toMatchObject({ status, out: "", err: expect.stringContaining(message) });
  expect(result.err).not.toContain("    at ");
});

test.each([
  [["--help"], "  gateway  Serve"],
  [["help"], "  serve    Serve"],
  [["gateway", "-h"], "--token-file FILE"],
  [["serve", "--help"], "--schema FILE..."],
])("%j prints help", async (args, text) => {
  expect(await cli(args)).toEqual({ status: 0, out: expect.stringContaining(text), err: "" });
});

test("the link tells of the backend, the user and the named programs", async () => {
  const backend = `file://${tempFolder()}`;
  const programs = ["--program", `notes=${fixture("dynamic-program")}`, "--program", fixture("options-program")];
  const { link } = await startCommand(["gateway", "--port", "0", "--backend", backend, "--user", "ann", ...programs]);
  const body = JSON.stringify({ code: link.split("code=")[1] });
  expect(await (await fetch(new URL("/link", link), { method: "POST", body })).json()).toMatchObject({
    backend,
    user: "ann",
    program: true,
    programs: [{ name: "notes", project: "shop" }],
  });
});
