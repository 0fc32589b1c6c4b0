import { expect, test } from "vitest";
import { cli, project } from "./support.ts";

const yamlOf = (name, resources) => JSON.stringify({ name, runtime: "yaml", resources });
const key = { type: "demo:index:Bucket", properties: { tags: { token: { "fn::secret": "hunter2" } } } };
const plain = { type: "demo:index:Bucket" };
const namesIn = async (...args) => (await cli(["state", "list", ...args])).out.match(/(?<=Bucket::)\w+/g)?.sort() ?? [];

test("a resource moves to a new state file, whose secrets are under a passphrase of its own", async () => {
  const [shop, vault] = [project({ "Pulumi.yaml": yamlOf("shop", { key, plain }) }), project()];
  const env = { PULUMI_CONFIG_PASSPHRASE: "one", STACKSTEP_DESTINATION_PASSPHRASE: "two" };
  await cli(["up", ...shop.args], env);
  const move = ["state", "move-resources", shop.state, "key", "--to-file", vault.state];
  expect(await cli(move, env)).toMatchObject({ status: 2, err: expect.stringContaining("Give --to-stack") });

  expect(await cli([...move, "--to-stack", "vault/dev"], env)).toMatchObject({
    status: 0,
    out: expect.stringMatching(/::vault::demo:index:Bucket::key\n1 resource moved to vault\/dev.\n$/),
  });
  expect([await namesIn(shop.state), await namesIn(vault.state)]).toEqual([["plain"], ["key"]]);
  expect(vault.stateFiles().map(vault.read).join()).not.toContain("hunter2");
  vault.write("Pulumi.yaml", yamlOf("vault", { key }));
  const unchanged = ["preview", ...vault.args, "--refresh", "--expect-no-changes"];
  expect(await cli(unchanged, { PULUMI_CONFIG_PASSPHRASE: "two" })).toMatchObject({ status: 0 });
});

test("a move that the destination must refuse leaves both files as they are", async () => {
  const [shop, twin, vault] = ["shop", "shop", "vault"].map((name) =>
    project({ "Pulumi.yaml": yamlOf(name, name === "shop" ? { plain } : { other: plain }) }),
  );
  for (const site of [shop, twin]) await cli(["up", ...site.args]);
  await cli(["up", ...vault.args], { PULUMI_CONFIG_PASSPHRASE: "two" });
  const files = () => [shop, twin, vault].map((site) => site.read("s.json"));
  const before = files();
  const move = async (from, to, env) =>
    (await cli(["state", "move-resources", from, "plain", "--to-file", to], env)).err;

  expect(await move(shop.state, twin.state)).toMatch(/Both files hold a stack named shop\/dev. Rename one/);
  expect(await move(shop.state, vault.state, { STACKSTEP_DESTINATION_PASSPHRASE: "one" })).toMatch(/passphrase/);
  expect(await move(shop.state, vault.state)).toMatch(/set STACKSTEP_DESTINATION_PASSPHRASE/);
  shop.write("empty.json", '{"version":3,"deployment":{}}');
  expect(await move(shop.path("empty.json"), twin.state)).toMatch(/has no resources/);
  expect(files()).toEqual(before);
});

test("resources move between the stacks of a backend, but not in a preview", async () => {
  const site = project({ "Pulumi.yaml": yamlOf("shop", { a: plain, b: plain }), "bucket/empty": "" });
  const on = (stack) => ["--backend", `file://${site.path("bucket")}`, "--stack", `shop/${stack}`];
  await cli(["up", site.folder, ...on("dev")]);
  site.write("Pulumi.yaml", yamlOf("shop", { c: plain }));
  await cli(["up", site.folder, ...on("prod")]);
  const move = ["state", "move-resources", "a", "b", ...on("dev"), "--to-stack", "prod"];
  expect((await cli([...move, "--preview-only"])).out).toContain("2 resources would move to shop/prod.");
  expect(await namesIn(...on("prod"))).toEqual(["c"]);
  await cli(move);
  expect([await namesIn(...on("dev")), await namesIn(...on("prod"))]).toEqual([[], ["a", "b", "c"]]);
});

test("several resources are edited at once, in any order, and one is printed", async () => {
  const needing = (name) => ({ ...plain, options: { dependsOn: [`\${${name}}`] } });
  const site = project({ "Pulumi.yaml": yamlOf("shop", { a: plain, b: needing("a"), c: needing("b"), d: plain }) });
  await cli(["up", ...site.args]);
  const state = (command, ...args) => cli(["state", command, site.state, ...args]);
  expect((await state("taint", "--all")).out.match(/::\w+(?= is tainted)/g)?.sort()).toEqual([
    "::a",
    "::b",
    "::c",
    "::d",
  ]);
  await state("protect", "--all");
  expect(JSON.parse((await state("get", "b")).out)).toMatchObject({ type: plain.type, protect: true });
  await state("unprotect", "a", "b", "c");
  expect((await state("delete", "a", "b")).err).toMatch(/::b is needed by .*::c\./);
  expect((await state("delete", "a", "b", "c", "d")).err).toMatch(/Protected: \S*::d\./);
  await state("delete", "a", "c", "b");
  expect(await namesIn(site.state)).toEqual(["d"]);
  expect((await state("delete")).status).toBe(2);
  await state("delete", "--all", "--force");
  expect(site.deployment().resources ?? []).toEqual([]);
});
