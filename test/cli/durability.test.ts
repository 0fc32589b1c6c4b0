import { appendFileSync, copyFileSync, lstatSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, it } from "vitest";
import { digestOf, throughLinks } from "../../src/node/disk/files.ts";
import { lockFile } from "../../src/node/state-file/lock.ts";
import { boxes, chain, cli, countsOf, project, spawnCli } from "./support.ts";

const idsOf = (site) =>
  site
    .deployment()
    .resources.filter(({ type }) => type === "box:index:Box")
    .map(({ id }) => id);

async function setUp(names, properties = {}, env = {}) {
  const [site, cloud] = [project({ "Pulumi.yaml": chain(names, properties) }), await boxes()];
  const args = (command, flags) => [command, ...site.args, ...cloud.flags, ...flags];
  return {
    site,
    cloud,
    run: (command, ...flags) => cli(args(command, flags), env),
    start: () => spawnCli(args("up", []), env),
  };
}

describe("a run that is killed during a create", () => {
  it("loses nothing, repeats nothing, and leaves no secret on disk", async () => {
    const env = { PULUMI_CONFIG_PASSPHRASE: "p" };
    const { site, cloud, run, start } = await setUp(["a", "b", "c"], { key: { "fn::secret": "marked" } }, env);
    const reached = cloud.hold("b");
    const { child, ended } = start();
    await reached;

    const rival = await run("destroy");
    expect(rival).toMatchObject({
      status: 1,
      err: expect.stringMatching(`\`up\` has been running since .*process ${child.pid}`),
    });
    child.kill("SIGKILL");
    await ended;
    expect(site.stateFiles().map(site.read).join()).not.toContain("marked");
    appendFileSync(`${site.state}.journal`, "v1:half of a comm");
    expect((await cli(["state", "check", site.state], env)).out).toMatch(/pending: creating .*::b /);

    expect(await run("up")).toMatchObject({ status: 1, err: expect.stringContaining("--adopt") });
    expect((await run("recover", "--adopt", "b=b-2")).status).toBe(0);
    expect(countsOf((await run("up", "--json")).out)).toEqual({ same: 3, create: 1 });
    expect(idsOf(site)).toEqual([...cloud.objects.keys()]);
    expect(site.stateFiles()).toEqual(["s.json"]);
  });
});

describe("a journal of format version 1", () => {
  const fixture = (name) => new URL(`fixtures/${name}`, import.meta.url);
  const crashed = () => {
    const site = project();
    copyFileSync(fixture("v1.journal"), `${site.state}.journal`);
    return site;
  };
  const protect = (site) => cli(["state", "protect", site.state, "a"]);

  it("is replayed", async () => {
    const site = crashed();
    expect((await protect(site)).status).toBe(0);
    expect(idsOf(site)).toEqual(["a-1"]);
    expect(site.deployment().pending_operations).toMatchObject([{ type: "creating" }]);
  });

  it("is not replayed over another state, nor twice", async () => {
    const site = crashed();
    await protect(site);
    const saved = site.read("s.json");
    copyFileSync(fixture("v1.journal"), `${site.state}.journal`);
    expect(await protect(site)).toMatchObject({ status: 1, err: expect.stringContaining("has changed since") });
    site.write("s.json.journal.done", digestOf(saved));
    expect((await protect(site)).status).toBe(0);
    expect(site.deployment().resources).toEqual(JSON.parse(saved).deployment.resources);
    expect(site.stateFiles()).toEqual(["s.json"]);
  });

  it("is refused, and kept, if it is damaged or newer", async () => {
    const site = crashed();
    const text = site.read("s.json.journal");
    site.write("s.json.journal", text.replace("\n[", "\n?"));
    expect((await protect(site)).err).toContain("journal:2: this line is damaged");
    site.write("s.json.journal", text.replace('"version":1', '"version":2'));
    expect((await protect(site)).err).toContain("newer Stackstep");
    expect(site.stateFiles()).toEqual(["s.json.journal"]);
  });
});

it("Ctrl-C lets the running call finish, records it, and starts no other", async () => {
  const { site, cloud, start } = await setUp(["a", "b"]);
  const reached = cloud.hold("a");
  const { child, output, ended } = start();
  const release = await reached;
  child.kill("SIGINT");
  await expect.poll(() => output.text, { timeout: 30_000 }).toContain("Cancelling");
  release();
  expect(await ended).toBe(1);
  expect([idsOf(site), [...cloud.objects.keys()], site.stateFiles()]).toEqual([["a-1"], ["a-1"], ["s.json"]]);
});

describe("a real stack with no passphrase", () => {
  it("refuses a secret input before the provider is called", async () => {
    const { site, cloud, run } = await setUp(["a"], { key: { "fn::secret": "marked" } });
    expect(await run("up")).toMatchObject({ status: 1, err: expect.stringContaining("PULUMI_CONFIG_PASSPHRASE") });
    expect(cloud.objects.size).toBe(0);
    expect(site.deployment().pending_operations).toBeUndefined();
    expect(site.read("s.json")).not.toContain("marked");
  });

  it("keeps a resource whose secret output it cannot store", async () => {
    const { site, cloud, run } = await setUp(["keyed", "next"]);
    expect(await run("up")).toMatchObject({ status: 1, err: expect.stringContaining("up --refresh") });
    expect([idsOf(site), [...cloud.objects.keys()]]).toEqual([["keyed-1"], ["keyed-1"]]);
    expect(site.read("s.json")).not.toContain("made-by");
    await cli(["up", "--refresh", ...site.args, ...cloud.flags], { PULUMI_CONFIG_PASSPHRASE: "p" });
    expect(site.deployment().resources.find(({ id }) => id === "keyed-1").outputs.key.ciphertext).toMatch(/^v1:/);
  });
});

it("a state that another program changes during a run is kept beside the new one", async () => {
  const { site, cloud, run } = await setUp(["a"]);
  const reached = cloud.hold("a");
  const running = run("up");
  const release = await reached;
  site.write("s.json", "theirs");
  release();
  expect((await running).err).toContain("Another program changed");
  expect([idsOf(site), site.read(site.stateFiles()[1])]).toEqual([["a-1"], "theirs"]);
});

it("a state that cannot be written goes to another folder, and its journal stays", async () => {
  const { site, cloud, run } = await setUp(["a"]);
  const reached = cloud.hold("a");
  const running = run("up");
  const release = await reached;
  mkdirSync(site.state);
  release();
  const { status, err } = await running;
  const [, rescued] = /It is in (.*)\.$/m.exec(err);
  expect([status, (await cli(["state", "list", rescued])).out]).toEqual([1, expect.stringContaining("a-1")]);
  rmSync(dirname(rescued), { recursive: true });
  rmSync(site.state, { recursive: true });
  expect(countsOf((await run("up", "--json")).out)).toEqual({ same: 2 });
});

it("the rescue copy is accepted in the place of its state, but not over a later run's journal", async () => {
  const { site, cloud, run } = await setUp(["a"]);
  async function rescuedRun(name) {
    const reached = cloud.hold(name);
    const running = run("up");
    const release = await reached;
    rmSync(site.state, { force: true });
    mkdirSync(site.state);
    release();
    const [, rescued] = /It is in (.*)\.$/m.exec((await running).err);
    rmSync(site.state, { recursive: true });
    copyFileSync(rescued, site.path(`${name}.json`));
    rmSync(dirname(rescued), { recursive: true });
  }
  await rescuedRun("a");
  copyFileSync(site.path("a.json"), site.state);
  site.write("Pulumi.yaml", chain(["a", "b"]));
  await rescuedRun("b");
  copyFileSync(site.path("a.json"), site.state);
  expect((await run("up")).err).toContain("has changed since a run on it was interrupted");
  copyFileSync(site.path("b.json"), site.state);
  expect(countsOf((await run("up", "--json")).out)).toEqual({ same: 3 });
  expect([idsOf(site), site.stateFiles(), site.read("s.json").includes("rescues")]).toEqual([
    ["a-1", "b-2"],
    ["s.json"],
    false,
  ]);
});

it("every way to a state leads to one file, even before it exists", async () => {
  const site = project({ "releases/1/keep": "" });
  symlinkSync("releases/1", site.path("current"));
  symlinkSync("../s.json", site.path("releases/1/s.json"));
  symlinkSync("current/s.json", site.path("second"));
  symlinkSync("second", site.path("first"));
  symlinkSync("current/../s.json", site.path("upward"));
  symlinkSync("releases/2", site.path("next"));
  symlinkSync("absent/../loop", site.path("loop"));
  const found = (way) => throughLinks(`${site.folder}/${way}`);
  for (const way of ["current/s.json", "releases/1/s.json", "first", "upward", "current/../s.json", "next/../s.json"])
    expect(await found(way), way).toBe(site.path("releases/s.json"));
  expect(await found("next/new/s.json")).toBe(site.path("releases/2/new/s.json"));
  symlinkSync("self", site.path("self"));
  for (const way of ["loop", "self"]) await expect(found(way)).rejects.toThrow("too many links");
});

it("a state is written through a link to it", async () => {
  const { site, run } = await setUp(["a"]);
  symlinkSync("real.json", site.state);
  await run("up");
  expect([lstatSync(site.state).isSymbolicLink(), idsOf(site)]).toEqual([true, ["a-1"]]);
});

it("writers that wait take turns", async () => {
  const { state, names } = project();
  const log: string[] = [];
  const work = async () => {
    log.push("in");
    await new Promise((done) => setTimeout(done, 20));
    log.push("out");
  };
  const inTurn = () => lockFile(state, "up", { wait: true }).then(({ release }) => work().finally(release));
  await Promise.all([1, 2, 3, 4].map(inTurn));
  expect([log.join(" "), names()]).toEqual(["in out in out in out in out", []]);
});
