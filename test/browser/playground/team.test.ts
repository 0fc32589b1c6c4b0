// Two people in two profiles, each with a gateway of their own, on one folder.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { layoutOf } from "../../../src/backend/bucket/layout.ts";
import { recordBytes } from "../../../src/backend/bucket/records.ts";
import { createEngine } from "../../../src/entries/engine.ts";
import { startGateway } from "../../../src/entries/gateway.ts";
import { defineProgram } from "../../../src/entries/program.ts";
import { fillDisk, freeSpace } from "../support/full-disk.ts";
import { repository } from "../support/index.ts";
import { holdTimers } from "../support/timers.ts";
import { type App, EXAMPLE_PLAN, setUpPlayground, site } from "./driver.ts";

const { open } = setUpPlayground();
const SLOW_MS = 777;

function teamFolder() {
  const root = mkdtempSync(join(tmpdir(), "stackstep-team-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const folder = join(root, "bucket");
  mkdirSync(folder);
  const backend = pathToFileURL(folder).href;
  return {
    root,
    folder,
    /** Follows the link of this user's gateway, which ends at the list of stacks. */
    async arrive(user: string, options = {}) {
      const gateway = await startGateway({ backend, user, ...options });
      onTestFinished(() => gateway.close());
      const app = await open(gateway.link());
      await app.sees(`In ${backend}`);
      return { ...app, gateway };
    },
    async engine() {
      const engine = await createEngine({ backend });
      onTestFinished(() => engine.close());
      return engine;
    },
  };
}

const choose = (app: App, list: string, name: string) =>
  app.page.getByRole("list", { name: list, exact: true }).getByText(name, { exact: true }).click();
const twice = (passphrase: string) => ({ "New passphrase": passphrase, "Once more": passphrase });

async function deploy(app: App) {
  await app.button("Deploy…").click();
  await app.answer("Deploy");
}

test("a real stack is made for the team, given a new passphrase, and moved to the browser and back", async () => {
  const team = teamFolder();
  const example = join(repository, "examples/files-provider");
  const alice = await team.arrive("alice", {
    env: { ...process.env, FILES_ROOT: team.root },
    plugins: { files: example },
    yaml: readFileSync(join(example, "Pulumi.yaml"), "utf8"),
  });
  await alice.button("New team stack…").click();
  await alice.answer("Create", { "New passphrase": "first", "Once more": "frist" });
  await alice.sees("The two passphrases differ.");
  await alice.answer("Create", twice("first"));
  await expect.poll(alice.stackName).toBe("files-example/dev Team Real");
  await deploy(alice);
  await alice.sees("Deployed:");
  expect(readFileSync(join(team.root, "hello.txt"), "utf8")).toBe("Hello from a browser tab.");

  await alice.openStacks();
  await alice.button("Change its passphrase…").click();
  await alice.answer("Change", twice("second"));
  await alice.sees("The passphrase has been changed.");
  await alice.page.reload();
  await alice.answer("Continue", { Passphrase: "first" });
  await alice.dialog.getByRole("alert").waitFor();
  await alice.answer("Continue", { Passphrase: "second" });

  const engine = await team.engine();
  for (const [to, badge, shared] of [
    ["this browser", "This browser", 0],
    ["the team", "Team", 1],
  ] as const) {
    await alice.openStacks();
    await alice.button(`Move to ${to}…`).click();
    await alice.answer("Move");
    await expect.poll(alice.stackName).toBe(`files-example/dev ${badge} Real`);
    await expect.poll(() => engine.listStacks()).toHaveLength(shared);
    await alice.button("Preview").click();
    await alice.plans("No changes");
  }
});

test("a team's stack is not renamed on a full disk, and takes its edit along once there is space", async () => {
  const team = teamFolder();
  const engine = await team.engine();
  const stack = await engine.createStack({ project: "site", stack: "dev", mode: "simulated", passphrase: "barley" });
  await stack.up({ program: site() });
  const alice = await team.arrive("alice");
  await choose(alice, "The team's stacks", "site/dev");
  await alice.answer("Continue", { Passphrase: "barley" });
  await alice.plans("No changes");
  await alice.type(site("large"));
  await alice.plans("1 to update");
  await alice.openStacks();
  await alice.button("Rename the team's site/dev").click();
  await fillDisk(alice.page);
  await alice.answer("Rename", { Stack: "test" });
  await alice.dialog
    .getByRole("alert")
    .getByText(/space|full/)
    .waitFor();
  await expect.poll(() => engine.listStacks()).toMatchObject([{ stack: "dev" }]);

  await freeSpace(alice.page);
  await alice.answer("Rename");
  await expect.poll(alice.stackName).toBe("site/test Team Simulated");
  await alice.plans("1 to update");
});

test("teammates see each other's locks, runs and programs, and their own stacks stay apart", async () => {
  const team = teamFolder();
  const engine = await team.engine();
  const stack = await engine.createStack({ project: "site", stack: "dev", mode: "simulated", passphrase: "barley" });
  await stack.up({ program: site() });
  await stack.cloud.configure({ faults: [{ method: "update", delayMs: SLOW_MS }] });
  const fromCode = await engine.createStack({ project: "shop", stack: "dev", mode: "simulated" });
  await fromCode.up({ program: defineProgram(({ resource }) => void resource("demo:index:Bucket", "logs", {})) });

  let bobMay = true;
  const alice = await team.arrive("alice");
  const bob = await team.arrive("bob", { authorize: (_user, _stack, action) => bobMay || action !== "change" });
  await choose(alice, "The team's stacks", "shop/dev");
  await alice.sees("another one would delete its 3 resources");
  await alice.plans("No program yet");
  await expect.poll(() => alice.button("Deploy…").getAttribute("aria-disabled")).toBe("true");
  await alice.openStacks();
  for (const app of [alice, bob]) {
    await choose(app, "The team's stacks", "site/dev");
    await app.answer("Continue", { Passphrase: "barley" });
    await expect.poll(app.stackName).toBe("site/dev Team Simulated");
    await app.plans("No changes");
  }

  await bob.type(site("medium"));
  await alice.type(site("large"));
  const holds = await Promise.all(alice.page.workers().map((worker) => holdTimers(worker, "setTimeout", SLOW_MS)));
  await alice.button("Deploy…").click();
  await bob.sees(/alice has been deploying since/);
  await bob.run("Refresh", "The stack is locked.");
  await bob.sees(/alice's update has been running since [A-Z][a-z]{2} \d/);
  await alice.answer("Deploy");
  await bob.sees("Following alice's run");
  await bob.row("web").waitFor();
  await holds.at(-1).release();
  await bob.sees("alice has deployed another program");
  await bob.button("Take theirs").click();
  await bob.plans("No changes");
  await bob.tab("History");
  await bob.button(/#2 Deploy.*alice/s).waitFor();
  await expect.poll(bob.seriousFindings).toEqual([]);

  bobMay = false;
  await bob.run("Refresh", "bob may not change the stack site/dev");
  await bob.sees("Not allowed.");

  await bob.gateway.close();
  await bob.sees("The team's backend cannot be read.");

  await stack.cloud.put({ id: "stray-1", type: "demo:index:Bucket", inputs: { name: "stray" } });
  const orphans = [{ operation: "lost", urn: "urn:pulumi:dev::site::demo:index:Bucket::stray", id: "stray-1" }];
  writeFileSync(join(team.folder, layoutOf(stack).orphans), recordBytes({ orphans }));
  await alice.sees("The state lacks 1 object.");
  await alice.button("Adopt it").click();
  await alice.sees("Recovered:");
  await expect.poll(async () => (await stack.snapshot()).resources.map(({ id }) => id)).toContain("stray-1");

  await alice.openStacks();
  await expect.poll(alice.seriousFindings).toEqual([]);
  await choose(alice, "Stacks", "shop/dev");
  await expect.poll(alice.stackName).toBe("shop/dev This browser Simulated");
  await alice.plans(EXAMPLE_PLAN);
});
