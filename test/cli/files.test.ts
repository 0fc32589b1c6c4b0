import { copyFileSync, readFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { fixture, PASSPHRASE, plaintext } from "../formats/support.ts";
import { chain, cli, eventsOf, project } from "./support.ts";

const state = (site, command, ...args) => cli(["state", command, site.state, ...args]);

describe("state", () => {
  it("check counts, or lists faults; repair shows its changes before it makes them", async () => {
    const site = project({ "s.json": fixture("export.json") });
    expect(await state(site, "check")).toMatchObject({ status: 0, out: "3 resources, no integrity fault.\n" });
    const broken = JSON.parse(site.read("s.json"));
    broken.deployment.resources.reverse();
    site.write("s.json", JSON.stringify(broken));
    expect(await state(site, "check")).toMatchObject({
      status: 1,
      out: expect.stringMatching(/its parent.*\n.*its provider/),
    });
    expect((await state(site, "repair")).out).toContain("moves up");
    expect(JSON.parse((await state(site, "convert")).out)).toEqual(broken);
    await state(site, "repair", "--apply");
    expect(site.deployment().resources).toEqual(JSON.parse(fixture("export.json")).deployment.resources);
  });

  it("convert carries ciphertexts, plaintexts and a mix of them with no passphrase", async () => {
    const mixed = JSON.parse(fixture("export.json"));
    mixed.deployment.resources[0].outputs.token = plaintext("edited");
    for (const text of [fixture("export.json"), fixture("export-plaintext.json"), JSON.stringify(mixed)]) {
      expect(JSON.parse((await state(project({ "s.json": text }), "convert")).out)).toEqual(JSON.parse(text));
    }
  });

  it("edits a compressed checkpoint in its own form, with no passphrase", async () => {
    const site = project({ "s.json": gzipSync(fixture("checkpoint.json")) });
    await state(site, "protect", "logs");
    expect(await state(site, "delete", "logs")).toMatchObject({ status: 1, err: expect.stringContaining("Protected") });
    await state(site, "rename", "logs", "audit");
    await state(site, "move", "prod");
    expect((await state(site, "list")).out).toContain(
      "urn:pulumi:prod::shop::demo:index:Bucket::audit\tlogs-1\tprotect\n",
    );
    await state(site, "delete", "audit", "--force");
    expect(JSON.parse(gunzipSync(readFileSync(site.state))).checkpoint.latest.resources).toHaveLength(2);
  });

  it("move refuses a name that the API refuses, and a state that has one still opens", async () => {
    const site = project({ "s.json": fixture("export.json").replaceAll("::shop::", "::team/shop::") });
    expect(await state(site, "move", "a/b/prod")).toMatchObject({
      status: 2,
      err: expect.stringContaining("no colon or slash"),
    });
    expect(JSON.parse((await state(site, "convert")).out)).toEqual(JSON.parse(site.read("s.json")));
    expect((await state(site, "move", "shop/prod")).status).toBe(0);
    expect((await state(site, "list")).out).toContain("urn:pulumi:prod::shop::");
  });

  it("outputs hides secrets unless asked", async () => {
    const site = project({ "s.json": fixture("export.json") });
    expect(JSON.parse((await state(site, "outputs")).out)).toEqual({ nested: "[secret]", plain: 1, token: "[secret]" });
    const shown = await cli(["state", "outputs", site.state, "--show-secrets"], {
      PULUMI_CONFIG_PASSPHRASE: PASSPHRASE,
    });
    expect(JSON.parse(shown.out)).toEqual({ nested: { inner: [1, true] }, plain: 1, token: "a<b>&ü" });
  });

  it("a bad or missing file is refused, and stays as it was", async () => {
    const cut = fixture("export.json").slice(0, 900);
    const site = project({ "s.json": cut, "Pulumi.yaml": chain(["a"]), empty: "" });
    expect(await cli(["up", ...site.args])).toMatchObject({
      status: 1,
      err: expect.stringMatching(/s.json:\d+:\d+: .*cut short/),
    });
    expect([site.read("s.json"), site.stateFiles()]).toEqual([cut, ["s.json"]]);
    expect((await cli(["state", "check", site.path("empty")])).err).toContain("is empty");
    expect((await cli(["destroy", "--state", site.path("no/such.json")])).status).toBe(1);
    expect(site.names()).not.toContain("no");
  });

  it("a simulated cloud's file of format version 1 opens", async () => {
    const site = project();
    copyFileSync(new URL("fixtures/v1.json", import.meta.url), site.state);
    copyFileSync(new URL("fixtures/v1.json.cloud", import.meta.url), `${site.state}.cloud`);
    // The state says 2, and only the cloud's file knows that the size is 1.
    await cli(["refresh", "--state", site.state]);
    expect(site.deployment().resources.at(-1).outputs.size).toBe(1);
  });
});

describe("events", () => {
  it("shows and converts a run's log, with an unknown kind skipped or refused", async () => {
    const site = project({ "Pulumi.yaml": chain(["a"], { note: "\x1b[2Jx" }) });
    const log = (await cli(["up", site.folder, "--json"])).out;
    site.write("log", log);
    expect(eventsOf((await cli(["events", site.path("log"), "--json"])).out)).toEqual(eventsOf(log));

    const message = JSON.stringify({ diagnosticEvent: { severity: "warning", message: "\x1b]0;title\x07" } });
    site.write("log", `{"sequence":0,"warpEvent":{}}\n${message}\n${log}`);
    const shown = await cli(["events", site.path("log")]);
    expect(shown).toMatchObject({
      status: 0,
      out: expect.stringMatching(/created +a /),
      err: expect.stringContaining("warpEvent"),
    });
    expect(shown.out).not.toContain("\x1b");
    expect(await cli(["events", site.path("log"), "--json"])).toMatchObject({ status: 1, out: "" });
  });
});
