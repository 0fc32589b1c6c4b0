// A shared stack's key, as it is first given, changed, or changed by Pulumi.
import { expect, test } from "vitest";
import { StackstepError } from "../../src/model/errors.ts";
import { secret } from "../../src/model/values.ts";
import { dev, failure, gate, holding, program } from "../stack/support.ts";
import { CHECKPOINT, LOCKS, team } from "./team.ts";

const OWN = ".pulumi/stackstep/shop/dev/";
const WORD = { "shop:word": secret("barley") };
const REVEALED = { showSecrets: true };
const yaml = "outputs:\n  word:\n    fn::secret: sesame\n";
const unreachable = () => Promise.reject(new StackstepError("storage-unavailable", "The bucket cannot be reached"));
const saltIn = (all) => JSON.parse(all.bucket.text(CHECKPOINT)).checkpoint.latest.secrets_providers.state.salt;

test("a change of passphrase that is cut short at any write is finished by the next run, and loses no config", async () => {
  const all = team();
  let writesLeft = Infinity;
  const around = ({ method }, act) => (["put", "remove"].includes(method) && --writesLeft < 0 ? unreachable() : act());
  // One engine derives each key once.
  const engine = all.engine("ann", { around });
  const select = (passphrase) => engine.selectStack({ ...dev, passphrase });
  const first = await select("old");
  // As on a stack that Pulumi made, the config is only in history.
  await first.up({ program: yaml, config: WORD });
  all.bucket.files.delete(`${OWN}settings`);
  const [before, oldSalt] = [new Map(all.bucket.files), saltIn(all)];

  let changed = 0;
  for (let writes = 1, done = false; !done; writes++) {
    all.bucket.files.clear();
    for (const [key, file] of before) all.bucket.files.set(key, file);
    const stack = await select("old");
    writesLeft = writes;
    await stack.changePassphrase("new").catch(() => {});
    [done, writesLeft] = [writesLeft >= 0, Infinity];
    all.wait();
    const isChanged = saltIn(all) !== oldSalt;
    const next = await select(isChanged ? "new" : "old");
    await next.refresh();
    const context = `after ${writes} writes`;
    expect([await next.getConfig(REVEALED), all.keys(`${OWN}former-keys`)], context).toEqual([WORD, []]);
    expect((await next.getUpdate(1)).program.yaml, context).toBe(yaml);
    const underOld = all.keys("").filter((key) => all.bucket.text(key).includes(oldSalt));
    if (isChanged) expect(underOld, `${context}, ${++changed}`).toEqual([]);
  }
  expect(changed).toBeGreaterThan(5);
});

test("one who sets the first config while the passphrase is changed is refused, and locks nobody out", async () => {
  const all = team();
  const ann = await all.member("ann", {}, { passphrase: "old" });
  await ann.up({ program: yaml });
  await all.put(".pulumi/history/shop/dev/dev-1000000000000000000.history.json", "{");
  await all.put(".pulumi/history/shop/dev/dev-1000000000000000000.checkpoint.json", '{"version":9}');
  const [reached, woken] = [gate(), gate()];
  async function around({ method, key }, act) {
    if (method !== "put" || key !== `${OWN}settings`) return act();
    reached.open();
    return woken.opened.then(act);
  }
  const setting = failure((await all.member("bob", { around }, { passphrase: "old" })).setConfig("size", 1));
  await reached.opened;
  await ann.changePassphrase("new");
  woken.open();
  expect([(await setting)?.code, await ann.getConfig()]).toEqual(["wrong-passphrase", {}]);
});

test("a stack that is getting its first passphrase is listed, and asks for it", async () => {
  const all = team();
  await all.member("ann");
  const hold = holding("create a");
  const bob = await all.member("bob", { provider: hold }, { passphrase: "his" });
  await bob.setConfig("size", 1);
  expect(await failure(all.member("cyd"))).toMatchObject({
    code: "passphrase-required",
    message: expect.stringContaining(`${OWN}settings`),
  });
  const run = bob.up({ program: program({ a: {} }) });
  await hold.reached;
  expect(await all.engine("cyd").listStacks()).toMatchObject([{ stack: "dev", running: { holder: "bob" } }]);
  hold.release();
  await run;
});

test("after Pulumi changes the key, history still opens, and a journal under the former one is named", async () => {
  const [all, other] = [team(), team()];
  const hold = holding("create a");
  const engine = all.engine("ann", { provider: hold });
  const ann = await engine.selectStack({ ...dev, passphrase: "old" });
  await ann.up({ program: yaml });
  const dying = failure(ann.up({ program: program({ a: {} }) }));
  await hold.reached;
  await Promise.all([dying, engine.close({ abrupt: true })]);
  all.bucket.files.delete(all.keys(LOCKS)[0]);
  await other.member("ann", {}, { passphrase: "new" });
  await all.put(CHECKPOINT, other.bucket.text(CHECKPOINT));

  const bob = await all.member("bob", {}, { passphrase: "new" });
  for (const version of [1, 2]) expect(await bob.getUpdate(version)).toMatchObject({ author: "ann", events: [] });
  const { code, message } = await failure(bob.refresh());
  expect([code, message]).toEqual(["conflict", expect.stringContaining("ann's interrupted update")]);
  for (const key of all.keys(/remove (\S+)/.exec(message)[1])) all.bucket.files.delete(key);
  expect((await bob.refresh()).status).toBe("succeeded");
});
