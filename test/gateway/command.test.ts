import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { gatewayCommand } from "../../src/node/cli/commands/gateway.ts";
import { connect } from "../../src/rpc/connect.ts";
import { creation, fixture, isAlive, PATIENT, RUN, redeem, startCommand, stubWorld } from "./support.ts";

test("the command keeps its token out of its output, and on Ctrl-C waits for a running change", async () => {
  const { folder, env, calls, slow, openGate } = stubWorld();
  const tokenFile = join(folder, "token");
  const args = ["gateway", "--port", "0", "--plugin", `stub=${fixture("stub-plugin.cjs")}`, "--token-file", tokenFile];
  const { child, exited, output, link } = await startCommand(args, env);
  const gateway = await redeem(link);
  expect(readFileSync(tokenFile, "utf8").trim()).toBe(gateway.token);
  expect(statSync(tokenFile).mode & 0o777).toBe(0o600);

  const remote = connect({ gateway });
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
  [["--port", "eighty"], 1, "--port takes a whole number"],
  [["--plugin", "aws"], 1, "--plugin takes NAME=PATH"],
  [["--yaml", "no-such.yaml"], 1, "Cannot read no-such.yaml"],
  [["--host", "0.0.0.0"], 2, "--help"],
])("%j is a clear error", async (args, status, message) => {
  const printed = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => printed.mockRestore());
  expect(await gatewayCommand(args)).toBe(status);
  expect(printed.mock.calls.join()).toContain(message);
});
