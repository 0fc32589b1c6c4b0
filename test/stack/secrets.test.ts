import { inspect as show } from "node:util";
import { expect, test } from "vitest";
import { StackstepError } from "../../src/model/errors.ts";
import { secret } from "../../src/model/values.ts";
import { InitFailedError } from "../../src/ports/provider.ts";
import { dev, failure, fakeCloud, profile, program, urnOf } from "./support.ts";

const MARK = "canary7f3a9";
/** The mark as text, as hex, and in base64 at each of its three alignments. */
const FORMS = [
  MARK,
  Buffer.from(MARK).toString("hex"),
  ...[0, 1, 2].map((shift) => Buffer.from(MARK.slice(shift)).toString("base64").slice(0, 12)),
];

function textOf(value) {
  if (value instanceof ArrayBuffer || ArrayBuffer.isView(value)) return Buffer.from(value).toString("latin1");
  if (value instanceof Map) return textOf([...value]);
  if (value instanceof Error) return `${show(value)} ${textOf({ ...value, cause: value.cause })}`;
  return typeof value === "object" && value !== null
    ? Object.entries(value).flat().map(textOf).join(" ")
    : String(value);
}
const leaksIn = (value) => FORMS.filter((form) => textOf(value).includes(form));

/** Everything that the engine hands out, and every record that it ever writes. */
function recorder() {
  const seen = [];
  const keep = (value) => void seen.push(value);
  const around = (writes, commit) => {
    keep(writes);
    return commit();
  };
  return {
    seen,
    keep,
    around,
    hooks: { onEvent: keep, inspect: keep },
    ok: async (promise) => keep(await promise),
    fails: async (promise) => keep(await failure(promise)),
  };
}

async function readEverything(stack, { ok }) {
  await ok(Promise.all([stack.info(), stack.outputs(), stack.snapshot(), stack.getConfig(), stack.repair()]));
  await ok(Promise.all([stack.export({ passphrase: "p" }), stack.exportConfig({ passphrase: "p" })]));
  for (const { version } of await stack.history()) {
    const { program: _, ...update } = await stack.getUpdate(version);
    await ok(Promise.all([update, stack.snapshot({ version }), stack.diff(1, version)]));
  }
}

test("the search finds the mark wherever it is", () => {
  const bytes = new TextEncoder().encode(`x${MARK}`);
  const hiding = [new Map([[MARK, 1]]), { data: bytes.buffer }, new Error("", { cause: { a: [MARK] } })];
  for (const value of [...hiding, btoa(`${MARK}`), btoa(`x${MARK}`), btoa(`xx${MARK}`)])
    expect(leaksIn(value)).not.toEqual([]);
});

test.each([
  { acceptSecrets: true, passphrase: undefined },
  { acceptSecrets: false, passphrase: "p" },
])("a secret leaks from no operation or failure of a real stack: %j", async ({ acceptSecrets, passphrase }) => {
  const record = recorder();
  const { keep, hooks, ok, fails } = record;
  const [browser, cloud] = [profile(), fakeCloud({ acceptSecrets })];
  let fault = (_call) => undefined;
  let diskFull = false;
  const host = cloud.host({
    around(call, act) {
      const error = fault(call);
      return error ? Promise.reject(error) : act();
    },
  });
  const full = new StackstepError("storage-failed", "Full");
  const around = (writes, commit) => (diskFull ? Promise.reject(full) : record.around(writes, commit));
  const engine = browser.tab({ host, around });
  const stack = await engine.selectStack({ ...dev, passphrase, onCheckpoint: passphrase && keep });
  const watching = new AbortController();
  const watched = (await browser.tab().selectStack({ ...dev, passphrase })).watch(keep, watching.signal);
  const goal = (n, more = {}) => {
    const word = secret(`${MARK}-${n}`);
    const a = { word, nested: { list: [word] }, map: secret({ [`${MARK}-key`]: n }) };
    return { program: program({ a, b: { zone: word }, c: { after: "b" }, ...more }, { word }), ...hooks };
  };

  await stack.setConfig("word", `${MARK}-config`, { secret: true });
  await engine.setDraft("program", MARK);
  const connection = { gateway: { url: "http://127.0.0.1:1", token: MARK } };
  await engine.selectStack({ ...dev, stack: "remote", connection });
  const planned = await stack.preview({ ...goal(1), savePlan: true });
  keep(planned);
  await ok(stack.up({ ...goal(1), plan: planned.plan }));
  await ok(stack.up({ ...goal(2), approve: (preview) => !keep(preview) }));
  await fails(stack.up({ ...goal(3), plan: planned.plan }));
  await ok(stack.refresh(hooks));

  const echo = (request) => `Refused ${JSON.stringify(request)}`;
  for (const failing of ["check", "diff", "update", "create", "delete"]) {
    fault = ({ method, request }) =>
      method === failing && new Error(echo(request.news?.word ?? request.inputs?.zone ?? request.oldInputs?.zone));
    await fails(stack.up(goal(failing)));
  }
  const extra = { d: { word: secret(`${MARK}-d`) } };
  fault = ({ method, name, request }) =>
    `${method} ${name}` === "create d" && new InitFailedError({ id: "sick", outputs: request.inputs }, ["Unhealthy"]);
  await fails(stack.up(goal(4, extra)));
  fault = ({ method }) => method === "create" && new StackstepError("outcome-unknown", "No answer");
  await fails(stack.up(goal(5, extra)));
  await readEverything(stack, record);
  fault = () => undefined;
  const { pending } = await stack.snapshot();
  await ok(
    stack.recover(
      pending.map(({ id }) => ({ operation: id, action: "drop" })),
      hooks,
    ),
  );

  const throwing = async (_, run) => Promise.reject(new Error(`Bad ${run.config["shop:word"].value}`));
  await fails(stack.up({ program: throwing, ...hooks }));
  await failure(stack.up({ program: throwing, showSecrets: true }));
  await stack.up({ program: goal(6).program, showSecrets: true });
  const analyze = ({ properties }) => [{ policy: "p", level: "mandatory", message: echo(properties.word) }];
  await fails(stack.preview({ ...goal(7), policies: [{ name: "pack", analyze }] }));

  fault = ({ method }) => {
    diskFull ||= method === "update";
  };
  await fails(stack.up(goal(8)));
  await readEverything(stack, record);
  [fault, diskFull] = [() => undefined, false];

  await stack.edit({ kind: "rename", urn: urnOf("a"), name: "z" });
  await stack.restore(2);
  const plaintext = await stack.export({ showSecrets: true });
  await fails(stack.import(plaintext.slice(0, plaintext.indexOf(MARK) + MARK.length)));
  await ok(stack.import(plaintext));
  await ok(stack.destroy(hooks));
  await readEverything(stack, record);
  watching.abort();
  await watched;

  expect(plaintext).toContain(MARK);
  expect(record.seen.filter((value) => leaksIn(value).length > 0)).toEqual([]);
  expect(leaksIn(browser.records)).toEqual([]);
});

test("a secret leaks from no operation of a simulated stack, its cloud or its saved program", async () => {
  const record = recorder();
  const { hooks, ok, fails } = record;
  const stack = await profile().tab({ around: record.around }).selectStack(dev);
  const source = (n) => ({
    yaml: `
config:
  word: { type: string, secret: true }
resources:
  net: { type: demo:Network, properties: { cidr: 10.0.0.0/16 } }
  data:
    type: demo:Database
    properties: { networkId: "\${net.id}", password: "\${word}-${n}" }
  files:
    type: demo:Bucket
    properties:
      name: { fn::secret: ${MARK}-${n} }
  other:
    type: any:index:Thing
    properties:
      name: { fn::secret: ${MARK}-${n} }
outputs:
  url: \${data.connectionString}
`,
    files: { "word.txt": MARK },
  });
  await stack.setConfig("word", MARK, { secret: true });
  await ok(stack.up({ program: source(1), ...hooks }));
  await stack.cloud.configure({ faults: [{ fail: "error", times: 1 }] });
  await fails(stack.up({ program: source(2), ...hooks }));
  await ok(stack.up({ program: source(2), ...hooks }));
  await ok(stack.cloud.list());
  await ok(stack.refresh(hooks));
  await readEverything(stack, record);
  expect(leaksIn(await stack.cloud.list({ showSecrets: true }))).not.toEqual([]);
  await ok(stack.destroy(hooks));
  expect(record.seen.filter((value) => leaksIn(value).length > 0)).toEqual([]);
});
