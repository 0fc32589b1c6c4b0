import { expect, test } from "vitest";
import { stubGateway, tempFolder } from "../../gateway/support.ts";
import { setUpPages, yamlOf } from "./driver.ts";

const { open, origin } = setUpPages();

test("a stack changes its passphrase in IndexedDB, and moves to a gateway's backend and back", async () => {
  const { endpoint, calls } = await stubGateway({ origins: [origin()], backend: `file://${tempFolder()}` });
  const tab = await open({ gateway: endpoint });
  const program = yamlOf({ a: { type: "stub:index:Thing", properties: { word: { "fn::secret": "sesame" } } } });
  await tab.run("up", { program });
  const other = await open(undefined, tab);
  await tab.call("changePassphrase", "new");
  expect((await other.attempt("up", { program })).code).toBe("wrong-passphrase");

  const seen = await tab.page.evaluate(
    async ([backend, program]) => {
      const engines = { indexeddb: await stackstep.openEngine(), backend: await stackstep.openEngine({ backend }) };
      const ref = { project: "shop", stack: "dev" };
      const seen = [];
      for (const to of ["backend", "indexeddb"]) {
        await engines.backend.moveStack(ref, { to, passphrase: "new" });
        const moved = await engines[to].selectStack({ ...ref, passphrase: "new", connection: { gateway: backend } });
        const lists = await Promise.all([engines.indexeddb.listStacks(), engines.backend.listStacks()]);
        seen.push([lists.map(({ length }) => length), (await moved.up({ program })).counts]);
      }
      return seen;
    },
    [endpoint, program],
  );
  expect([seen, calls("create").length]).toEqual([
    [
      [[0, 1], { same: 2 }],
      [[1, 0], { same: 2 }],
    ],
    1,
  ]);
});
