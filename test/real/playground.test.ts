// The playground on a stack that the real Pulumi CLI made, and goes on changing.
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../../src/entries/gateway.ts";
import { secret } from "../../src/model/values.ts";
import { setUpPlayground } from "../browser/playground/driver.ts";
import { gate } from "../stack/support.ts";
import { newBucketUrl } from "./support/bucket.ts";
import { startCloud, yamlOf } from "./support/cloud.ts";
import { PASSPHRASE, pulumiOn } from "./support/pulumi.ts";

const { open } = setUpPlayground();

const ours = (more) =>
  yamlOf(
    { database: { password: "${password}" }, ...more },
    { config: { password: { type: "string", secret: true } } },
  );
const theirs = (more) => ({ database: { password: secret("sesame") }, ...more });

test("a dead tab's object is adopted after `pulumi cancel`, and Pulumi reads history under a new passphrase", async () => {
  const [backend, cloud] = [newBucketUrl(), await startCloud()];
  const pulumi = pulumiOn(backend, cloud);
  await pulumi.run("stack", "init");
  await pulumi.run("config", "set", "--secret", "password", "sesame");
  await pulumi.up(theirs({}));

  const gateway = await startGateway({ backend, user: "ann", plugins: { test: cloud.plugin } });
  onTestFinished(() => gateway.close());
  const app = await open(gateway.link());
  await app.page.getByRole("list", { name: "The team's stacks", exact: true }).getByText("shop/dev").click();
  await app.answer("Continue", { Passphrase: PASSPHRASE });
  await app.sees("Open or paste this stack's own Pulumi.yaml.");

  const [reached, released] = [gate(), gate()];
  cloud.before = ({ changes, name }) => {
    if (!changes || name !== "server") return undefined;
    reached.open();
    return released.opened;
  };
  await app.type(ours({ server: {} }));
  await app.button("Deploy…").click();
  await app.answer("Deploy");
  await reached.opened;
  await app.page.reload();
  released.open();
  expect((await pulumi.attemptUp(theirs({}))).text).toContain("created by ann@");
  await pulumi.run("cancel", "--yes");
  await pulumi.up(theirs({}));

  await app.answer("Continue", { Passphrase: PASSPHRASE });
  await app.run("Refresh", "The state lacks 1 object.");
  await app.button("Adopt it").click();
  await app.sees("Recovered:");
  expect(await pulumi.preview(theirs({ server: {} }))).toEqual({ same: 3 });
  expect(cloud.changesTo("dev")).toEqual(["create database", "create server"]);

  await app.openStacks();
  await app.button("Change its passphrase…").click();
  await app.answer("Change", { "New passphrase": "barley", "Once more": "barley" });
  await app.sees("The passphrase has been changed.");
  expect((await pulumi.attemptUp(theirs({}))).text).toContain("incorrect passphrase");
  const teammate = pulumiOn(backend, cloud, { PULUMI_CONFIG_PASSPHRASE: "barley" });
  await teammate.run("config", "refresh");
  const history = await teammate.json("stack", "history", "--show-secrets");
  expect(history.map(({ config }) => config["shop:password"].value)).toEqual(Array(6).fill("sesame"));
});
