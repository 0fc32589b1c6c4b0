import { symlinkSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { fixture, PASSPHRASE } from "../formats/support.ts";
import { boxes, chain, cli, countsOf, eventsOf, project } from "./support.ts";

const SITE = `name: shop
runtime: yaml
config:
  password: { type: string, secret: true }
resources:
  bucket:
    type: cloud:index:Bucket
    properties: { name: one, acl: private, key: "\${password}" }
  page:
    type: cloud:index:Page
    properties: { note: "\${bucket.id}" }
outputs:
  password: \${password}
`;
const MARKED = "marked-secret-7f3a";

describe("under simulation", () => {
  it("previews, deploys, refreshes, changes and destroys, and never shows or stores a secret", async () => {
    const site = project({ "Pulumi.yaml": SITE });
    const run = async (command, ...flags) => {
      const result = await cli([command, ...site.args, "--secret", `password=${MARKED}`, ...flags]);
      expect(result, result.err).toMatchObject({ status: 0, err: expect.stringContaining("simulated cloud") });
      expect([result.out, result.err, ...site.names().map(site.read)].join()).not.toContain(MARKED);
      return result;
    };
    expect((await run("preview")).out).toMatch(/\+ create +bucket/);
    expect(site.stateFiles()).toEqual([]);

    expect((await run("up")).err).toContain("empty passphrase");
    expect(site.stateFiles()).toEqual(["s.json", "s.json.cloud"]);
    const deployed = site.read("s.json");
    expect(countsOf((await run("refresh", "--json")).out)).toEqual({ same: 3 });
    expect(site.read("s.json")).toBe(deployed);

    site.write("Pulumi.yaml", SITE.replace("name: one", "name: two"));
    expect((await run("preview")).out).toMatch(
      /will replace +bucket.*\n.*you changed `name`.*\n.*name: "one" => "two" +\(replaces\)/,
    );
    const events = eventsOf((await run("up", "--json")).out);
    expect(
      events.find((event) => event.resourcePreEvent?.metadata.op === "replace").resourcePreEvent.metadata.stackstep
        .reason.kind,
    ).toBe("replacing-inputs-changed");

    await run("destroy");
    expect(site.deployment().resources).toBeUndefined();
  });

  it("runs the program in a refresh or a destroy when asked, for its providers' config", async () => {
    const site = project({ "Pulumi.yaml": SITE });
    const run = (command, token, flags = [], env = {}) =>
      cli([command, ...site.args, "--secret", "password=x", "--config", `cloud:profile=${token}`, ...flags], env);
    const profile = () =>
      site.deployment().resources.find(({ type }) => type === "pulumi:providers:cloud").inputs.profile;
    await run("up", "one");
    await run("refresh", "two");
    expect(profile()).toBe("one");
    await run("refresh", "two", ["--run-program"]);
    expect(profile()).toBe("two");
    await run("refresh", "three", [], { PULUMI_RUN_PROGRAM: "true" });
    expect(profile()).toBe("three");

    site.write(
      "Pulumi.yaml",
      SITE.replace("    properties: { note", "    options: { protect: true }\n    properties: { note"),
    );
    expect(await run("destroy", "four", ["--run-program"])).toMatchObject({
      status: 1,
      err: expect.stringContaining("is protected"),
    });
  });

  it("changes nothing for missing config or a YAML error", async () => {
    const site = project({ "Pulumi.yaml": SITE, "bad.yaml": SITE.replace("bucket.id", "bukcet.id") });
    expect(await cli(["up", ...site.args])).toMatchObject({
      status: 1,
      err: expect.stringMatching(/error: .*password/),
    });
    const bad = await cli(["up", site.path("bad.yaml"), "--state", site.state, "--placeholders"]);
    expect(bad).toMatchObject({ status: 1, err: expect.stringMatching(/bad.yaml:11:\d+: .*bukcet/) });
    expect(site.stateFiles()).toEqual([]);
    expect((await cli(["preview", ...site.args, "--placeholders"])).status).toBe(0);
  });

  it("reads the stack's config file, and tells a wrong passphrase from none", async () => {
    const site = project({
      "Pulumi.yaml": SITE,
      "Pulumi.dev.yaml": fixture("Pulumi.dev.yaml"),
      pass: `${PASSPHRASE}\n`,
    });
    const preview = (env) => cli(["preview", site.folder, "--show-secrets"], env);
    expect((await preview({ PULUMI_CONFIG_PASSPHRASE_FILE: site.path("pass") })).out).toContain("hunter2");
    expect((await preview({ PULUMI_CONFIG_PASSPHRASE: "no" })).err).toContain("Wrong passphrase");
    expect((await preview({})).err).toContain("Set PULUMI_CONFIG_PASSPHRASE");
  });

  it("lets a program read outside its folder only by --allow-read, through links too", async () => {
    const reading = (path) => `name: shop\nruntime: yaml\noutputs:\n  text:\n    fn::readFile: ${path}\n`;
    const site = project({ "app/a.yaml": reading("../data/x"), "app/b.yaml": reading("link"), "data/x": "outside" });
    symlinkSync(site.path("data/x"), site.path("app/link"));
    for (const file of ["app/a.yaml", "app/b.yaml"]) {
      expect(await cli(["preview", site.path(file)])).toMatchObject({
        status: 1,
        err: expect.stringContaining("--allow-read"),
      });
      expect((await cli(["preview", site.path(file), "--allow-read", site.path("data")])).out).toContain('"outside"');
    }
  });

  it("finds a program's Main.json, and checks it against a --schema", async () => {
    const schema = { name: "box", resources: { "box:index:Box": { inputProperties: { size: { type: "integer" } } } } };
    const site = project({
      "Pulumi.yaml": "name: shop\nruntime: yaml\n",
      "Main.json": JSON.stringify({ resources: JSON.parse(chain(["a"], { size: "large" })).resources }),
      "schema.json": JSON.stringify(schema),
    });
    expect(countsOf((await cli(["preview", site.folder, "--json"])).out)).toEqual({ create: 2 });
    expect(await cli(["preview", site.folder, "--schema", site.path("schema.json")])).toMatchObject({
      status: 1,
      err: expect.stringContaining("size"),
    });
  });

  it("reads another stack's outputs from its state", async () => {
    const site = project({
      "net.json": fixture("export-plaintext.json"),
      "Pulumi.yaml":
        'name: app\nruntime: yaml\nresources:\n  net:\n    type: pulumi:pulumi:StackReference\n    properties: { name: org/shop/dev }\noutputs:\n  got: ${net.outputs["plain"]}\n',
    });
    expect((await cli(["preview", site.folder, "--stack-reference", `shop/dev=${site.path("net.json")}`])).out).toMatch(
      /got: (\[secret\] )?1|got: \[secret\]/,
    );
    expect((await cli(["preview", site.folder])).status).toBe(1);
  });
});

describe("with real providers", () => {
  async function deployed() {
    const [site, cloud] = [project({ "Pulumi.yaml": chain(["a", "b"], { size: 1 }) }), await boxes()];
    const run = (command, ...flags) => cli([command, ...site.args, ...cloud.flags, ...flags]);
    const first = await run("up");
    expect(first.status, first.err).toBe(0);
    return { site, cloud, run };
  }

  it("the simulation previews the state and refuses to change it, and the other way round", async () => {
    const { site, cloud, run } = await deployed();
    const before = site.read("s.json");
    expect(countsOf((await cli(["preview", ...site.args, "--json"])).out)).toEqual({ same: 3 });
    for (const command of ["up", "refresh", "destroy"]) {
      expect(await cli([command, ...site.args])).toMatchObject({
        status: 1,
        err: expect.stringContaining("made by real providers"),
      });
    }
    expect([site.read("s.json"), site.stateFiles()]).toEqual([before, ["s.json"]]);

    await run("destroy", "--grpc-web");
    expect((await cli(["up", ...site.args])).status).toBe(0);
    expect(await run("up")).toMatchObject({ status: 1, err: expect.stringContaining("made by the simulation") });
    expect(cloud.objects.size).toBe(0);
  });

  it("refuses a stack reference to a simulated state, whose IDs mean nothing", async () => {
    const [net, cloud] = [project({ "Pulumi.yaml": chain(["a"]) }), await boxes()];
    await cli(["up", ...net.args]);
    const reference = { type: "pulumi:pulumi:StackReference", properties: { name: "org/shop/dev" } };
    const site = project({ "Pulumi.yaml": JSON.stringify({ name: "app", runtime: "yaml", resources: { reference } }) });
    const flags = [...site.args, "--stack-reference", `dev=${net.state}`];
    expect((await cli(["preview", ...flags])).status).toBe(0);
    expect(await cli(["up", ...flags, ...cloud.flags])).toMatchObject({
      status: 1,
      err: expect.stringContaining("is simulated"),
    });
  });

  it("seals a saved plan even where it shows secrets", async () => {
    const [site, cloud] = [project({ "Pulumi.yaml": chain(["a"], { key: { "fn::secret": MARKED } }) }), await boxes()];
    const args = ["preview", ...site.args, ...cloud.flags, "--show-secrets", "--save-plan", site.path("plan.json")];
    expect(await cli(args)).toMatchObject({ status: 1, err: expect.stringContaining("PULUMI_CONFIG_PASSPHRASE") });
    expect((await cli(args, { PULUMI_CONFIG_PASSPHRASE: "p" })).out).toContain(MARKED);
    expect(site.read("plan.json")).not.toContain(MARKED);
  });

  it("previews a refresh, an import, a repair and another stack's state without writing", async () => {
    const { site, cloud, run } = await deployed();
    cloud.objects.set("by-hand", {}).delete("b-2");
    const state = JSON.parse(site.read("s.json"));
    state.deployment.resources.reverse();
    site.write("s.json", JSON.stringify(state));
    const previewOnly = ["--repair", "--preview-only", "--json"];
    expect(countsOf((await run("refresh", ...previewOnly)).out)).toMatchObject({ delete: 1 });
    const imported = await cli([
      "import",
      "box:index:Box",
      "c",
      "by-hand",
      ...site.args,
      ...cloud.flags,
      ...previewOnly,
    ]);
    expect(countsOf(imported.out)).toMatchObject({ import: 1 });
    expect(countsOf((await run("preview", "--repair", "--stack", "prod", "--json")).out)).toEqual({ same: 3 });
    expect([site.read("s.json"), site.stateFiles()]).toEqual([JSON.stringify(state), ["s.json"]]);
  });

  it("takes targets, exclusions and replacements by name", async () => {
    const { site, run } = await deployed();
    const counts = async (...flags) => countsOf((await run("preview", "--json", ...flags)).out);
    expect(await counts("--replace", "b")).toEqual({ same: 2, replace: 1 });
    expect((await run("preview", "--replace", "typo")).err).toContain("no resource named typo");
    site.write("Pulumi.yaml", chain(["a", "b", "c"], { size: 2 }));
    expect(await counts("--target", "a")).toEqual({ same: 3, update: 1 });
    expect(await counts("--target", "**::c")).toMatchObject({ create: 1 });
    expect(await counts("--target", "a", "--target-dependents")).toMatchObject({ update: 2 });
    expect(await counts("--exclude", "**::c")).toEqual({ same: 2, update: 2 });
    expect((await run("preview", "--target", "typo")).status).toBe(1);
    expect((await run("preview", "--expect-no-changes")).status).toBe(1);
  });

  it("holds an update to a saved plan, whose secrets are encrypted", async () => {
    const [site, cloud] = [project({ "Pulumi.yaml": chain(["a"], { key: { "fn::secret": MARKED } }) }), await boxes()];
    const run = (command, ...flags) =>
      cli([command, ...site.args, ...cloud.flags, ...flags], { PULUMI_CONFIG_PASSPHRASE: "p" });
    expect((await run("preview", "--save-plan", site.path("plan.json"))).status).toBe(0);
    expect(site.read("plan.json")).not.toContain(MARKED);
    site.write("Pulumi.yaml", chain(["a", "b"], { key: { "fn::secret": MARKED } }));
    expect(await run("up", "--plan", site.path("plan.json"))).toMatchObject({
      status: 1,
      err: expect.stringContaining("plan"),
    });
    expect([...cloud.objects.keys()]).toEqual(["a-1"]);
  });

  it("finds drift, imports by ID, and previews a destroy", async () => {
    const { site, cloud, run } = await deployed();
    cloud.objects.set("by-hand", { size: 9 });
    cloud.objects.delete("b-2");
    expect((await run("refresh")).out).toMatch(/gone +b/);
    expect((await cli(["import", "box:index:Box", "c", "by-hand", "--state", site.state, ...cloud.flags])).status).toBe(
      0,
    );
    expect(countsOf((await run("destroy", "--preview-only", "--json")).out)).toEqual({ delete: 3 });
    expect([...cloud.objects.keys()]).toEqual(["a-1", "by-hand"]);
  });

  it("refuses another stack's state, and one that fails the integrity check until it is repaired", async () => {
    const { site, run } = await deployed();
    expect(await run("up", "--stack", "prod")).toMatchObject({ status: 1, err: expect.stringContaining("state move") });
    const state = JSON.parse(site.read("s.json"));
    state.deployment.resources.reverse();
    site.write("s.json", JSON.stringify(state));
    expect(await run("up")).toMatchObject({ status: 1, err: expect.stringContaining("integrity check") });
    expect(countsOf((await run("up", "--repair", "--json")).out)).toEqual({ same: 3 });
    expect((await cli(["state", "check", site.state])).status).toBe(0);
  });

  it("names a provider that cannot be reached", async () => {
    const site = project({ "Pulumi.yaml": chain(["a"]) });
    const cloud = await boxes();
    await cloud.close();
    expect(await cli(["up", ...site.args, ...cloud.flags])).toMatchObject({
      status: 1,
      err: expect.stringMatching(/box.*http:\/\//),
    });
  });
});

it.each([
  [[], /command is missing/],
  [["warp"], /no command "warp"/],
  [["up", "--warp"], /--warp/],
  [["destroy"], /needs --state/],
  [["destroy", "--state", "s.json", "--target", ""], /--target is empty/],
  [["state", "check"], /FILE is missing/],
  [["events", "a", "b"], /too many/],
])("a command that is typed wrongly exits with 2: %j", async (args, message) => {
  expect(await cli(args)).toMatchObject({ status: 2, out: "", err: expect.stringMatching(message) });
});

it("a program's own config key may have two colons, and a stack reference with no file is not given", async () => {
  const resources = { other: { type: "pulumi:pulumi:StackReference", properties: { name: "org/net/dev" } } };
  const program = { name: "shop", runtime: "yaml", config: { "a:b:c": { default: "x" } }, resources };
  const site = project({ "Pulumi.yaml": JSON.stringify({ ...program, outputs: { o: "${a:b:c}" } }) });
  const { status, out } = await cli(["preview", site.folder, "--placeholders", "--stack-reference", "dev="]);
  expect([status, out]).toEqual([0, expect.stringContaining('o: "x"')]);
});
