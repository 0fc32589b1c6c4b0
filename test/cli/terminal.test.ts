import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { cli, eventsOf, project } from "./support.ts";

const FORGED = "x\nFORGED\r\x1b[2J\x7f\u009b\u0085\u2028\u202e\u2066\ty";
const STEERING = /[^\P{Cc}\n\t]|[\u2028\u202e\u2066]/u;

test("no command lets a name, key, value or message start a line or steer the terminal", async () => {
  const named = { type: "x:y:Z", properties: { [FORGED]: FORGED, map: { [FORGED]: 1 } } };
  const program = { name: "shop", runtime: "yaml", resources: { [FORGED]: named }, outputs: { [FORGED]: FORGED } };
  const { args, state, write, path } = project({ "Pulumi.yaml": JSON.stringify({ ...program, [FORGED]: 1 }) });
  const run = async (...command: string[]) => {
    const { out, err } = await cli(command);
    expect(out + err, command[0]).toContain("FORGED");
    expect(out + err).not.toMatch(/^\s*FORGED/m);
    expect(out + err).not.toMatch(STEERING);
    return out;
  };

  await run("preview", ...args);
  const log = await run("up", ...args, "--json");
  expect(eventsOf(log).some((event) => event.resourcePreEvent?.metadata.urn.endsWith(FORGED))).toBe(true);
  write("log.json", log);
  await run("events", path("log.json"));
  await run("events", path("log.json"), "--json");
  expect(JSON.parse(await run("state", "outputs", state))).toEqual({ [FORGED]: FORGED });
  expect(JSON.parse(await run("state", "convert", state)).deployment.resources.at(-1).inputs[FORGED]).toBe(FORGED);
  for (const row of (await run("state", "list", state)).trimEnd().split("\n"))
    expect(row.split("\t").length).toBeLessThan(3);
  await run("state", "protect", state, FORGED);
  await run("destroy", ...args);
  await run("state", "check", path(FORGED));
  await run(FORGED);
});

test("a message is written even if the process ends at once", () => {
  const terminal = new URL("../../src/node/cli/terminal.ts", import.meta.url);
  const script = `(await import("${terminal}")).processTerminal().err("last words"); process.exit(3);`;
  const args = ["--import", "tsx", "--input-type=module", "--eval", script];
  expect(spawnSync(process.execPath, args, { encoding: "utf8" })).toMatchObject({ status: 3, stderr: "last words" });
});
