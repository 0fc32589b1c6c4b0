// Which Terraform provider runs, and how it may fail to.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { zipSync } from "fflate";
import { expect, onTestFinished, test, vi } from "vitest";
import { createGateway } from "../../src/entries/gateway.ts";
import { satisfies } from "../../src/node/terraform/constraints.ts";
import { findTerraformProvider } from "../../src/node/terraform/find.ts";
import { PLATFORM } from "../../src/node/terraform/installed.ts";
import { failureOf, PATIENT, RUN, tempFolder } from "../gateway/support.ts";
import { startStandIn } from "./stand-in.ts";
import { hostOf } from "./support.ts";

function put(path, content = "") {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: 0o755 });
  return path;
}

const install = (folder, address, version) =>
  put(
    join(
      folder,
      "registry.test",
      address,
      version,
      PLATFORM,
      `terraform-provider-${address.split("/")[1]}_v${version}`,
    ),
  );

const declared = (value, name = "notes") => ({
  name: "terraform-provider",
  parameterization: { name, version: "", value: btoa(JSON.stringify(value)) },
});
const remote = (url, version) => declared({ remote: { url, version } });

function world(env = {}) {
  const [cwd, HOME] = [tempFolder(), tempFolder()];
  const find = (spec, more = {}) => findTerraformProvider(spec, { allow: ["*"], cwd, env: { HOME, ...env }, ...more });
  return { cwd, HOME, find };
}

test("the project's providers come before those of caches and mirrors, by namespace and version", () => {
  const cache = tempFolder();
  const { cwd, HOME, find } = world({ TF_PLUGIN_CACHE_DIR: cache });
  const settings = `# plugin_cache_dir = "$HOME/no"\r\nprovider_installation {\r\n filesystem_mirror {\r\n path = "$HOME//m"\r\n}}`;
  put(join(HOME, ".tofurc"), settings);
  const own = install(join(cwd, ".terraform/providers"), "acme/notes", "1.0.0");
  const cached = ["1.9.0", "1.10.0", "2.0.0-rc1"].map((version) => install(cache, "acme/notes", version));
  const mirrored = install(join(HOME, "m"), "other/notes", "3.0.0");
  install(join(HOME, "no"), "acme/notes", "4.0.0");

  expect(find({ name: "notes" })).toEqual({ path: own, served: { name: "notes", version: "1.0.0" } });
  expect(find({ name: "notes", version: "1.9.0" }).path).toBe(cached[0]);
  expect(find(remote("registry.opentofu.org/acme/notes", ">= 1.1")).path).toBe(cached[1]);
  expect(find(remote("other/notes")).path).toBe(mirrored);
  expect(() => find(remote("acme/notes", "4.0.0"))).toThrow(
    /acme\/notes 4.0.0 is not installed \(found acme\/notes 1.0.0,/,
  );
  expect(find({ name: "absent" })).toBeUndefined();
  expect(find({ name: "notes", version: "9.0.0" }, { terraform: { notes: cwd } })).toMatchObject({
    path: own,
    unmet: "9.0.0",
  });

  put(join(HOME, ".pulumi/plugins/resource-notes-v1.0.0/pulumi-resource-notes"));
  expect(find({ name: "notes" })).toBeUndefined();
  expect(find({ name: "notes" }, { terraform: { notes: mirrored } }).path).toBe(mirrored);
});

test("a provider must be allowed, and a client cannot name a file", () => {
  const { cwd, HOME, find } = world();
  for (const type of ["notes", "local"]) install(join(HOME, ".terraform.d/plugins"), `acme/${type}`, "1.0.0");
  for (const spec of [{ name: "notes" }, remote("acme/notes")]) {
    expect(() => find(spec, { allow: ["other"] })).toThrow("--allow notes");
    expect(find(spec, { allow: ["notes"] })).toBeDefined();
  }
  // Under the package name `notes`, too.
  for (const spec of [{ name: "local" }, remote("acme/local")]) expect(() => find(spec)).toThrow("--allow local");
  install(join(HOME, ".terraform.d/plugins"), "acme/Shell", "1.0.0");
  expect(() => find({ name: "Shell" })).toThrow("--allow Shell");
  const terraform = { notes: join(HOME, ".terraform.d/plugins") };
  expect(find(remote("acme/local"), { allow: [], terraform }).path).toMatch(/terraform-provider-notes_v1.0.0$/);
  expect(() => find(remote("acme/.."))).toThrow("is not a plugin's name");

  const path = put(join(cwd, "anything"));
  expect(() => find(declared({ local: { path } }, "mine"))).toThrow("mine is not installed");
  expect(find(declared({ local: { path: "./anything" } }, "mine"), { allow: "all" }).path).toBe(path);
  expect(() => createGateway({ authenticate: () => "u", terraform: { notes: cwd } })).toThrow(`notes is not at ${cwd}`);
});

test("a path may be any folder from a provider's own down, and none of another's", () => {
  const { cwd, find } = world();
  const at = (notes) => find({ name: "notes" }, { terraform: { notes } }).path;
  const [, path] = ["1.9.0", "1.10.0"].map((version) => install(cwd, "acme/notes", version));
  for (const up of [".", "..", "../..", "../../.."]) expect(at(join(path, up))).toBe(path);
  const zip = put(join(cwd, "my zips", `terraform-provider-notes_1.0.0_${PLATFORM}.zip`));
  expect(at(dirname(zip))).toBe(zip);
  for (const wrong of [join(zip, "below"), join(install(cwd, "acme/other", "1.0.0"), "../../..")])
    expect(() => at(wrong)).toThrow(`notes is not at ${wrong}`);
});

test.each([
  ["~> 1.2", "1.2.0 1.9.9", "1.1.9 2.0.0 1.3.0-rc1"],
  ["~> 1.2.3", "1.2.3 1.2.10", "1.2.2 1.3.0"],
  [">=1, < 2, != 1.5.0", "1.0.0 1.6.0", "0.9.0 1.5.0 2.0.0"],
  ["v2.0.0-rc1", "2.0.0-rc1", "2.0.0"],
])("%s takes %s and not %s", (range, taken, others) => {
  expect(`${taken} ${others}`.split(" ").filter((version) => satisfies(version, range))).toEqual(taken.split(" "));
});

test("a mirror's zip is unpacked and run", async () => {
  const [mirror, HOME] = [tempFolder(), tempFolder()];
  const zip = join(mirror, `registry.test/acme/notes/terraform-provider-notes_2.0.0_${PLATFORM}.zip`);
  const host = hostOf({ terraform: { notes: mirror }, env: { ...process.env, HOME, XDG_CACHE_HOME: "" } });
  put(zip, "cut short");
  await expect(host.schema("notes")).rejects.toThrow(`${zip} cannot be unpacked`);
  const executable = readFileSync((await startStandIn(6)).path);
  put(zip, zipSync({ LICENSE: Buffer.from("x"), "terraform-provider-notes_v2.0.0": executable }));
  expect(JSON.parse(await host.schema("notes"))).toMatchObject({ name: "notes", version: "2.0.0" });
});

test.each([
  [5, 2],
  [6, 1],
])("a provider that needs it is asked for its schema at each start, and another only once", async (protocol, times) => {
  const standIn = await startStandIn(protocol);
  const host = hostOf({ terraform: { notes: standIn.path } });
  expect(await host.schema("notes")).toBe(await host.schema("notes"));
  expect(standIn.callsOf("getSchema")).toHaveLength(times);
});

test("what a provider said as it started is not given as the reason for its end", async () => {
  const [standIn, folder] = [await startStandIn(6), tempFolder()];
  const path = put(join(folder, "provider"), `#!/bin/sh\necho Starting >&2\nexec ${standIn.path}\n`);
  standIn.before = standIn.hangUp;
  await expect(hostOf({ terraform: { notes: path } }).schema("notes")).rejects.toThrow(/during GetProviderSchema\.$/);
});

test("a provider's socket has a private folder with a short path, which ends with it", async () => {
  const [{ path }, folder] = [await startStandIn(6), tempFolder()];
  const script = `#!/bin/sh\nls -ld "$TMPDIR" "$PLUGIN_UNIX_SOCKET_DIR" > ${folder}/seen\nexec ${path}\n`;
  vi.stubEnv("TMPDIR", dirname(put(join(folder, "long".repeat(30), "file"))));
  onTestFinished(() => void vi.unstubAllEnvs());
  await hostOf({ terraform: { notes: put(join(folder, "provider"), script) } }).schema("notes");
  const [, seen] = /^drwx------.* (\/tmp\/stackstep-\w+)\n.* \1\n$/.exec(readFileSync(join(folder, "seen"), "utf8"));
  await expect.poll(() => existsSync(seen), PATIENT).toBe(false);
});

test.each([
  ["echo '1|4|unix|/nowhere|netrpc|'; exec sleep 60", /printed "1\|4\|unix/],
  ["echo 'no such library' >&2; exit 3", /exited with status 3 .* It said:\nno such library$/],
  [
    "echo '[DEBUG] password hunter2' >&2; printf 'panic: boom\\ngoroutine 1\\n' >&2; exit 2",
    /status 2 .* It said:\npanic: boom\ngoroutine 1$/,
  ],
])("a provider that does not start says why: %s", async (script, message) => {
  const path = put(join(tempFolder(), "provider"), `#!/bin/sh\n${script}\n`);
  const error = await failureOf(hostOf({ terraform: { notes: path } }).load({ name: "notes" }, RUN, () => {}));
  expect(error).toMatchObject({ code: "provider-failed", message: expect.stringMatching(message) });
});
