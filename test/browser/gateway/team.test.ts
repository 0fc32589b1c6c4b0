import { expect, test } from "vitest";
import { PATIENT, stubGateway, tempFolder } from "../../gateway/support.ts";
import { textsIn, things } from "../../gateway/team.ts";
import { messagesOf, opsOf, setUpPages } from "./driver.ts";

const { openShared, origin } = setUpPages();

test("two profiles share a stack on a folder, and one finishes the create that the other died in", async () => {
  const folder = tempFolder();
  const gatewayFor = (user) =>
    stubGateway({ backend: `file://${folder}`, user, origins: [origin()], limits: { lockSeconds: 3 } });
  const [anns, bobs] = [await gatewayFor("ann"), await gatewayFor("bob")];
  const ann = await openShared(anns.endpoint, "open sesame");
  const bob = await openShared(bobs.endpoint, "open sesame");
  await ann.call("setConfig", "region", "east");
  expect(await bob.call("getConfig")).toEqual({ "shop:region": "east" });

  const program = things({ a: { ...anns.slow, password: { "fn::secret": "hunter2-hunter2" } } });
  ann.run("up", { program }).catch(() => {});
  await expect.poll(() => anns.calls("create").length, PATIENT).toBe(1);
  expect(messagesOf(await bob.attempt("up", { program }))).toContain("ann's update has been running");

  const crashed = ann.page.waitForEvent("crash");
  (await ann.context.newCDPSession(ann.page)).send("Page.crash").catch(() => {});
  await crashed;
  anns.openGate();
  const result = await bob.run("up", { program, wait: true });
  expect(messagesOf(result)).toContain(`the object ${anns.calls("created")[0].id} is adopted`);
  expect(opsOf(result)).toEqual({ a: "same" });
  expect(bobs.calls("create")).toEqual([]);
  expect(await bob.call("history")).toMatchObject([
    { author: "bob", status: "succeeded" },
    { author: "ann", status: "interrupted" },
  ]);
  expect(textsIn(folder).join()).not.toMatch(/hunter2|sesame/);
});
