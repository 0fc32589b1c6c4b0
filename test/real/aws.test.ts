// terraform-provider-aws on moto, from Chromium through the gateway, with OpenTofu and the simulation beside it.
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { mapValues } from "../../src/model/values.ts";
import { startCommand } from "../browser/support/servers.ts";
import { gate } from "../stack/support.ts";
import { CHANGE, DRIFT, ESTATE, NAMES } from "./aws/estate.ts";
import { camel, forPlugin, forSimulation, forTofu, reachOf, roundsOfEdits } from "./aws/programs.ts";
import { awsProvider, environmentFor, SETTINGS, tofuOn } from "./aws/tofu.ts";
import { startMoto } from "./support/servers.ts";
import { setUpProfiles } from "./support/tabs.ts";

const { newTab } = setUpProfiles();
const LONG = 20 * 60_000;

async function moto() {
  const { url, stop } = await startMoto();
  onTestFinished(stop);
  return url;
}

async function gatewayTo(url) {
  const token = crypto.randomUUID();
  const args = ["gateway", "--port", "0", "--origin", "http://127.0.0.1:*", "--terraform", `aws=${awsProvider()}`];
  const env = { ...environmentFor(url), STACKSTEP_GATEWAY_TOKEN: token };
  return { token, url: (await startCommand(args, env, /http:\/\/127\.0\.0\.1:\d+/)).url };
}

/** A stack that the tab's profile keeps. With no gateway it is simulated. */
async function stackIn(page, name, gateway) {
  const options = { project: "shop", stack: name, ...(gateway && { connection: { gateway } }) };
  const stack = await page.evaluateHandle(
    async (options) => (await stackstep.openEngine()).selectStack(options),
    options,
  );
  const call = (method, ...args) =>
    stack.evaluate(
      (stack, [method, args]) =>
        stack[method](...args).catch(({ message, result }) => {
          throw new Error([message, ...(result?.diagnostics ?? []).map((each) => each.message)].join("\n"));
        }),
      [method, args],
    );
  for (const [key, value] of Object.entries(SETTINGS)) await call("setConfig", `aws:${camel(key)}`, String(value));
  /** What a run does to each resource that it does not leave as it is. */
  async function actions(method, program) {
    const { changes } = await call(method, { program });
    const changed = changes.filter(({ type, op }) => type.startsWith("aws:") && op !== "same");
    return Object.fromEntries(changed.map(({ name, op }) => [name, op]));
  }
  return { call, actions };
}

const all = (action) => mapValues(ESTATE, () => action);

test("an estate lives its whole life, and each edit is planned as OpenTofu plans it", { timeout: LONG }, async () => {
  const services = new Set(NAMES.map((name) => ESTATE[name].token.split(":")[0]));
  expect(NAMES.length).toBeGreaterThanOrEqual(25);
  expect(services.size).toBeGreaterThanOrEqual(10);
  const [ours, theirs, page] = await Promise.all([moto(), moto(), newTab()]);
  const [gateway, tofu, meddler] = await Promise.all([gatewayTo(ours), tofuOn(theirs), tofuOn(ours)]);
  const [real, simulated] = [await stackIn(page, "dev", gateway), await stackIn(page, "simulated")];

  const created = await Promise.all([
    real.actions("up", forPlugin()),
    tofu.apply(forTofu()),
    simulated.actions("up", forSimulation()),
  ]);
  expect(created).toEqual([all("create"), all("create"), all("create")]);
  // Otherwise an edit could be taken for an update whatever it did.
  expect(await real.actions("preview", forPlugin())).toEqual({});

  const edits = [];
  for (const round of roundsOfEdits()) {
    const [planned, expected, guessed] = await Promise.all([
      real.actions("preview", forPlugin(round)),
      tofu.plan(forTofu(round), "-refresh=false"),
      simulated.actions("preview", forSimulation(round)),
    ]);
    // The one difference: a role that is deleted first takes its inline policy with it, and as in Pulumi, the policy is
    // made again. OpenTofu leaves it out, since the role's name stays the same.
    const cascade = expected.role === "replace" ? { inline: "replace" } : {};
    expect.soft(planned, JSON.stringify(round)).toEqual({ ...cascade, ...expected });
    for (const [name, edit] of Object.entries(round)) {
      const differing = reachOf(name).filter((each) => guessed[each] !== planned[each]);
      const differences = differing.map((each) => `${each}: ${guessed[each]} for ${planned[each]}`);
      edits.push({ name, edit, action: planned[name] ?? "same", differences });
    }
  }
  expect(edits.length).toBeGreaterThan(60);
  expect(new Set(edits.map(({ action }) => action))).toEqual(new Set(["same", "update", "replace"]));
  const missed = edits.filter(({ differences }) => differences.length > 0);
  console.log(
    `The simulation agrees on ${edits.length - missed.length} of ${edits.length} edits`,
    JSON.stringify(missed),
  );
  expect(missed.length / edits.length, JSON.stringify(missed)).toBeLessThanOrEqual(0.05);

  // Two of the changes replace: one object can exist beside its successor, and the other has to go first.
  const replacing = { volume: { availability_zone: "us-east-1b" }, firewall: { description: "The web" } };
  const edited = (others) => mapValues(ESTATE, (_, name) => ({ ...others[name], ...replacing[name] }));
  const changed = await Promise.all([
    real.actions("up", forPlugin(edited(CHANGE))),
    tofu.plan(forTofu(edited(CHANGE)), "-refresh=false"),
  ]);
  const expected = { ...all("update"), ...mapValues(replacing, () => "replace") };
  expect(changed).toEqual([expected, expected]);

  // OpenTofu takes hold of our objects, and changes each behind our back.
  const { resources } = JSON.parse(await real.call("export", { showSecrets: true })).deployment;
  const ids = mapValues(ESTATE, ({ importId }, name) => {
    const { id, outputs } = resources.find(({ urn }) => urn.endsWith(`::${name}`));
    return importId?.(outputs) ?? id;
  });
  const imports = NAMES.map((name) => ({ to: `${ESTATE[name].type}.${name}`, id: ids[name] }));
  expect(await meddler.apply({ ...forTofu(edited(DRIFT)), import: imports })).toEqual(all("update"));
  expect(await real.actions("refresh")).toEqual(all("update"));
  expect(await real.actions("up", forPlugin(edited(CHANGE)))).toEqual(all("update"));
  expect(await meddler.plan(forTofu(edited(CHANGE)))).toEqual({});

  const adopter = await stackIn(page, "adopter", gateway);
  const importing = forPlugin(edited(CHANGE), (name) => ({ import: ids[name] }));
  // AWS does not tell a secret's recovery window, so an update follows its import.
  expect(await adopter.actions("up", importing)).toEqual({ ...all("import"), vault: "update" });
  expect(await adopter.actions("preview", forPlugin(edited(CHANGE)))).toEqual({});

  expect(await real.actions("destroy")).toEqual(all("delete"));
  const gone = await Promise.all([adopter.actions("refresh"), meddler.plan(forTofu(edited(CHANGE)))]);
  expect(gone).toEqual([all("delete"), all("create")]);
});

test("a tab that is killed during a create leaves exactly one object", { timeout: LONG }, async () => {
  const url = await moto();
  const [made, released] = [gate(), gate()];
  const ec2 = (body) =>
    fetch(url, {
      method: "POST",
      body,
      headers: {
        "content-type": "application/x-www-form-urlencoded",
        authorization: "AWS4-HMAC-SHA256 Credential=made-up/20300101/us-east-1/ec2/aws4_request",
      },
    });
  // It holds back the answer to a create, when moto has already made the object.
  const between = createServer(async (request, response) => {
    const body = await buffer(request);
    const { authorization, "content-type": type } = request.headers;
    const answer = await fetch(url, { method: "POST", body, headers: { authorization, "content-type": type } });
    if (body.includes("Action=CreateVpc&")) {
      made.open();
      await released.opened;
    }
    response.writeHead(answer.status, { "content-type": "text/xml" }).end(await answer.text());
  });
  await new Promise((resolve) => between.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => between.close().closeAllConnections());
  const gateway = await gatewayTo(`http://127.0.0.1:${between.address().port}`);
  const program = "resources: { vpc: { type: aws:Vpc, properties: { cidrBlock: 10.7.0.0/16 } } }";

  const first = await newTab();
  const run = (await stackIn(first, "dev", gateway)).actions("up", program);
  await Promise.race([made.opened, run]);
  const second = await first.context().newPage();
  await second.goto(first.url());
  await first.close();
  released.open();

  const stack = await stackIn(second, "dev", gateway);
  expect(await stack.actions("up", program)).toEqual({});
  const listed = await (await ec2("Action=DescribeVpcs&Filter.1.Name=cidr&Filter.1.Value.1=10.7.0.0/16")).text();
  const { resources, pending_operations = [] } = JSON.parse(await stack.call("export")).deployment;
  const held = resources.filter(({ type }) => type.startsWith("aws:")).map(({ id }) => id);
  expect(listed.match(/(?<=<vpcId>)[^<]+/g)).toEqual(held);
  expect([held.length, pending_operations]).toEqual([1, []]);
});
