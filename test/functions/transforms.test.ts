// Transforms and hooks as a function program writes them, on the simulation.
import { expect, test } from "vitest";
import { asset, defineProgram, secret } from "../../src/entries/program.ts";
import { containsSecret, isSecret, reveal } from "../../src/model/values.ts";
import { openStack, opsOf } from "./support.ts";

const THING = "acme:index:Thing";
const adding =
  (mark) =>
  ({ type, inputs }) =>
    type === THING ? { inputs: { ...inputs, trail: (inputs.trail ?? "") + mark } } : undefined;
const failureOf = (run) =>
  run.then(
    () => Promise.reject(new Error("it succeeded")),
    (error) => error,
  );

test("a resource's transforms come first, then its ancestors', then the stack's, and a read has none", async () => {
  const { up, state } = await openStack();
  await up(({ resource, read, component, transform }) => {
    transform(adding("s"));
    transform(async (given) => adding("t")(given));
    const top = component("my:index:Top", "top", () => {}, { transforms: [adding("g")] });
    const parent = resource(THING, "parent", {}, { parent: top, transforms: [adding("p"), adding("q")] });
    resource(THING, "child", {}, { parent, transforms: [adding("c")] });
    resource(THING, "aside");
    read(THING, "found", "some-id");
  });
  const { parent, child, aside, found } = await state();
  expect([parent, child, aside, found].map(({ inputs }) => inputs.trail)).toEqual(["pqgst", "cpqgst", "st", undefined]);
});

test.each(["stack", "component"])("a transform on the %s reaches the children of a remote component", async (on) => {
  const { up, state } = await openStack();
  const parents = {};
  const retain = async ({ name, custom, options }) => {
    if (custom) parents[name] = options.parent.urn;
    return custom ? { options: { ...options, retainOnDelete: true } } : undefined;
  };
  const { outputs } = await up(({ remoteComponent, transform }) => {
    if (on === "stack") transform(retain);
    const site = remoteComponent(
      "demo:index:Website",
      "site",
      { domain: "a.test", html: "Hi" },
      { transforms: on === "stack" ? [] : [retain] },
    );
    return { parent: site.urn.apply(() => parents["site-page"]) };
  });
  const resources = await state();
  expect(["site-bucket", "site-page", "site-dns"].map((name) => resources[name].retainOnDelete)).toEqual([
    true,
    true,
    true,
  ]);
  expect(resources["site-page"].propertyDependencies.bucket).toEqual([resources["site-bucket"].urn]);
  expect(outputs.parent).toBe(resources.site.urn);
});

test("options that a transform hands back unchanged stay, and it can set each of them", async () => {
  const { up, state } = await openStack();
  const program =
    (name, change) =>
    ({ resource, provider }) => {
      const [base, other] = [resource(THING, "base"), resource(THING, "other")];
      const [east, west] = [provider("acme", "east"), provider("acme", "west")];
      const options = {
        ...{
          provider: east,
          dependsOn: [base],
          deletedWith: base,
          replaceWith: [base],
          ignoreChanges: ["a"],
          replaceOnChanges: ["b"],
        },
        ...{
          hideDiffs: ["c"],
          additionalSecretOutputs: ["d"],
          customTimeouts: { create: "1m" },
          replacementTrigger: secret("t"),
          retainOnDelete: true,
        },
      };
      resource(
        THING,
        name,
        {},
        { ...options, transforms: change && [({ options }) => ({ options: change(options, other, west) })] },
      );
    };
  await up(program("a"));
  const { a } = await state();
  await up(program("a", (options) => ({ ...options })));
  expect((await state()).a).toEqual(a);

  await up(
    program("b", ({ replacementTrigger }, other, west) => ({
      replacementTrigger,
      aliases: [{ name: "a" }],
      provider: west,
      dependsOn: [other],
      protect: true,
      customTimeouts: { delete: "2s" },
    })),
  );
  const { b, other } = await state();
  expect(b).toMatchObject({
    id: a.id,
    provider: expect.stringContaining("::west::"),
    dependencies: [other.urn],
    protect: true,
    customTimeouts: { delete: 2 },
  });
  expect(Object.keys(b).filter((key) => /ignore|replace(On|With)|hide|retain|deletedWith/.test(key))).toEqual([]);
});

test("a transform sees the provider that is inherited, and can wait for one that is declared later, or import", async () => {
  const { up, state } = await openStack();
  await up(({ resource, provider, component, transform }) => {
    transform(({ type, name, options }) => {
      if (type === THING)
        return {
          options: { ...options, provider: options.provider ?? late, import: name === "found" ? "x-1" : undefined },
        };
    });
    resource(THING, "plain");
    resource(THING, "found");
    component("my:index:Group", "group", ({ resource }) => void resource(THING, "child"), {
      providers: [provider("acme", "early")],
    });
    const late = provider("acme", "late");
  });
  const { plain, child, found, default: implicit } = await state();
  expect([plain.provider, child.provider, found.id, implicit]).toEqual([
    expect.stringContaining("::late::"),
    expect.stringContaining("::early::"),
    "x-1",
    undefined,
  ]);
});

test.each(["stack", "resource"])(
  "under a transform on the %s, values keep and gain dependencies, and assets their hashes",
  async (on) => {
    const { up, preview, state } = await openStack();
    const program = ({ resource, transform }) => {
      const [base, other] = [resource("demo:index:Bucket", "base"), resource("demo:index:Bucket", "other")];
      const change = ({ type, inputs }) =>
        type === THING ? { inputs: { ...inputs, added: other.url, page: asset({ text: "Hi" }) } } : undefined;
      if (on === "stack") transform(change);
      resource(THING, "a", { kept: base.url }, { transforms: on === "stack" ? [] : [change] });
    };
    expect(opsOf(await preview(program))).toEqual({ a: "create", base: "create", other: "create" });
    await up(program);
    const { a, base, other } = await state();
    expect(a.inputs).toEqual({
      kept: base.outputs.url,
      added: other.outputs.url,
      page: expect.objectContaining({ hash: expect.any(String) }),
    });
    expect([a.propertyDependencies, a.dependencies]).toEqual([
      { kept: [base.urn], added: [other.urn] },
      [base.urn, other.urn],
    ]);
  },
);

test("a transform that makes a child depend on its own component does not hang", async () => {
  const { up, state } = await openStack();
  await up(({ component, transform }) => {
    transform(({ name, options }) => (name === "second" ? { options: { ...options, dependsOn: [group] } } : undefined));
    const group = component(
      "my:index:Group",
      "group",
      ({ resource }) => void ["first", "second"].map((name) => resource(THING, name)),
    );
  });
  const { first, second } = await state();
  expect(second.dependencies).toEqual([first.urn]);
});

test("invoke transforms change the arguments and the provider, in order", async () => {
  const seen = [];
  const { up, state } = await openStack();
  await up(({ invoke, invokeTransform, provider }) => {
    const west = provider("acme", "west");
    invokeTransform(({ inputs, options }) => ({
      inputs: { ...inputs, zone: "b" },
      options: { ...options, provider: west },
    }));
    invokeTransform(({ token, inputs }) => void seen.push([token, inputs]));
    invoke("acme:index:find", { size: 1 });
  });
  expect(seen).toEqual([["acme:index:find", { size: 1, zone: "b" }]]);
  expect(Object.keys(await state())).toEqual(["shop-dev", "west"]);
});

test.each([
  [() => Promise.reject(new Error("not today")), "A transform failed: not today"],
  [() => ({ opts: { protect: true } }), 'or nothing, and not "opts"'],
  [(given) => ({ ...given, name: "b" }), 'or nothing, and not "name"'],
  [() => "protect", "must give inputs, options, both or nothing"],
  [({ options }) => options.dependsOn[0].urn.apply(() => ({ inputs: {} })), "must give inputs, options, both"],
  [() => ({ inputs: [1] }), "expected an object of properties"],
  [() => ({ options: { protec: true } }), 'there is no option "protec"'],
  [({ options }) => ({ options: { parent: options.dependsOn[0] } }), "cannot change the parent"],
  [() => ({ options: { hooks: { afterCreate: [() => {}] } } }), "must be a list of what hook() gives"],
  [() => ({ options: { hooks: { afterMake: [] } } }), 'hooks has no "afterMake"'],
  ["text", "must be a function"],
])("a faulty transform fails the run, and its resource is not made (%#)", async (transform, message) => {
  const { up, state } = await openStack();
  const run = up(
    ({ resource }) => void resource(THING, "a", {}, { transforms: [transform], dependsOn: [resource(THING, "base")] }),
  );
  expect((await failureOf(run)).message).toContain(message);
  expect((await state()).a).toBeUndefined();
});

test("secrets reach transforms and hooks as outputs, and come out nowhere in the clear", async () => {
  const PASSWORD = "hunter2-hunter2";
  const { up, state, stack } = await openStack();
  const [events, seen] = [[], []];
  const run = up(
    ({ resource, hook }) => {
      const quote = ({ newInputs }) =>
        newInputs.login.password.apply((text) => {
          seen.push(text);
          throw new Error(`refused ${text}`);
        });
      const copy = async ({ inputs }) => {
        const text = await new Promise((resolve) => inputs.login.password.apply(resolve));
        return { inputs: { ...inputs, url: `db://admin:${text}@host` } };
      };
      const hooks = {
        beforeCreate: [hook("warn", quote, { ignoreErrors: true })],
        afterCreate: [hook("fail", () => Promise.reject(new Error(seen[0])))],
      };
      resource(THING, "a", { login: { user: "admin", password: secret(PASSWORD) } }, { transforms: [copy], hooks });
    },
    { onEvent: (event) => events.push(event) },
  );
  const { result, message } = await failureOf(run);
  const { inputs } = (await state()).a;
  expect(seen).toEqual([PASSWORD]);
  expect([isSecret(inputs.url), containsSecret(inputs.login), inputs.login.user, reveal(inputs.url)]).toEqual([
    true,
    true,
    "admin",
    `db://admin:${PASSWORD}@host`,
  ]);
  expect(message).toContain('hook "fail" failed: [secret]');
  expect(JSON.stringify([events, result, await stack.snapshot(), await stack.getUpdate(1)])).not.toContain(PASSWORD);
});

test("hooks run for a remote component, retry a call, and can invoke during a destroy that was approved", async () => {
  const { stack, state } = await openStack();
  const log = [];
  const program = defineProgram(({ resource, remoteComponent, invoke, hook, errorHook }) => {
    const made = hook("made", ({ name, newOutputs }) => void log.push(`made ${name} ${newOutputs.url}`));
    const going = hook("going", ({ name }) => invoke("acme:index:find", {}).apply(() => log.push(`going ${name}`)));
    const again = errorHook("again", async ({ failedOperation }) => log.push(`retry ${failedOperation}`) > 0);
    const site = remoteComponent(
      "demo:index:Website",
      "site",
      { domain: "a.test", html: "Hi" },
      { hooks: { afterCreate: [made], beforeDelete: [going] } },
    );
    resource(THING, "flaky", {}, { dependsOn: [site], hooks: { onError: [again] } });
  });
  await stack.cloud.configure({ faults: [{ method: "create", resource: "flaky", fail: "error", times: 1 }] });
  await stack.up({ program });
  expect(JSON.parse(await stack.export())).toMatchObject({ version: 4, features: ["hooks"] });
  expect(await failureOf(stack.destroy({ program }))).toMatchObject({ code: "hook-missing" });
  expect(await failureOf(stack.destroy({ runProgram: true }))).toMatchObject({ code: "invalid-argument" });
  await stack.destroy({ program, runProgram: true, approve: () => true });
  expect(log).toEqual([expect.stringMatching(/^made site https:/), "retry create", "going site"]);
  expect(await state()).toEqual({});
});

test("a transform that changes nothing leaves a child with its parent's default provider", async () => {
  const { up, state } = await openStack();
  await up(({ resource, transform }) => {
    transform((given) => given);
    resource(THING, "child", {}, { parent: resource(THING, "parent", {}, { version: "1.0.0" }) });
  });
  const { parent, child } = await state();
  expect(child.provider).toBe(parent.provider);
});

test("a hook can be the first to use a default provider, with one slot and after the program's end", async () => {
  const { up, state } = await openStack();
  const asked = [];
  const program =
    (...names) =>
    ({ resource, invoke, hook }) => {
      const ask = [hook("ask", ({ name }) => invoke("other:index:find", {}).apply(() => asked.push(name)))];
      for (const name of names) resource(THING, name, {}, { hooks: { beforeCreate: ask, beforeDelete: ask } });
    };
  await up(program("a"), { parallel: 1 });
  await up(program(), { parallel: 1 });
  expect([asked, Object.keys(await state())]).toEqual([["a", "a"], ["shop-dev"]]);
});

test.each(["transforms", "transformations"])("%s must be a list", async (option) => {
  const { up } = await openStack();
  const run = up(({ resource }) => void resource(THING, "a", {}, { [option]: adding("x") }));
  expect((await failureOf(run)).message).toContain(`"a": ${option} must be a list of functions`);
});
