import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { editorPackages } from "../../src/api/editor-packages.ts";
import { dev, failure, fakeCloud, profile } from "./support.ts";

const schemaOf = (version) =>
  JSON.stringify({
    name: "test",
    version,
    resources: {
      "test:index:Thing": {
        inputProperties: {
          size: { type: "integer" },
          rules: { type: "array", items: { $ref: "#/types/test:index:Rule" } },
        },
        requiredInputs: ["size"],
      },
      "test:index:Other": { inputProperties: { far: { $ref: "#/types/test:index:Far" } } },
    },
    types: {
      "test:index:Rule": { type: "object", properties: { next: { $ref: "#/types/test:index:Rule" } } },
      "test:index:Far": { type: "object", properties: {} },
    },
  });
const thing = (properties) => `resources:\n  a:\n    type: test:Thing\n    properties: ${properties}\n`;

test("a cached schema governs every tab's programs until it is replaced or removed", async () => {
  const browser = profile();
  const [first, second] = [browser.tab(), browser.tab()];
  const stack = await second.selectStack(dev);
  await stack.preview({ program: thing("{}") });
  const summary = await first.addSchema({ file: new Blob([gzipSync(schemaOf("1.0.0"))]) });
  expect(summary).toEqual({ name: "test", version: "1.0.0", resources: 2, functions: 0, builtIn: false });
  expect(await second.listSchemas()).toEqual([expect.objectContaining({ name: "demo", builtIn: true }), summary]);
  expect((await failure(stack.preview({ program: thing("{}") }))).message).toContain("size");
  expect(
    await profile()
      .tab()
      .addSchema({ file: await second.exportSchema("test") }),
  ).toEqual(summary);

  await first.addSchema({ file: schemaOf("2.0.0") });
  expect((await failure(first.addSchema({ file: '{"name":"test"' }))).code).toBe("invalid-file");
  expect((await second.getSchema("test")).version).toBe("2.0.0");
  await first.removeSchema("test");
  await stack.preview({ program: thing("{}") });
  expect((await failure(first.removeSchema("demo"))).code).toBe("invalid-argument");
});

test("an editor gets every token, and the shapes of only those that its text names", async () => {
  const engine = profile().tab();
  await engine.addSchema({ file: schemaOf("1.0.0") });
  const packages = editorPackages(engine, thing("{}"));
  const schema = await packages.schema("test");
  expect(schema.resourceTokens()).toEqual(["test:index:Thing", "test:index:Other"]);
  expect(schema.resource("test:Thing").inputs.size.required).toBe(true);
  expect(schema.objectType("test:index:Rule").next.type.token).toBe("test:index:Rule");
  expect([schema.resource("test:index:Other"), schema.objectType("test:index:Far")]).toEqual([undefined, undefined]);
  expect(await packages.schema("absent")).toBeUndefined();
});

test("a schema is fetched only from under an allowed prefix", async () => {
  const requests = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    if (url.includes("moved")) response.writeHead(302, { location: "/private/a.json" });
    if (url.includes("absent")) response.writeHead(404);
    response.end(schemaOf("1.0.0"));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const engine = profile().tab({ schemaOrigins: [`${origin}/schemas`] });
  const add = (path) => engine.addSchema({ url: origin + path });

  for (const path of [
    "/private/a.json",
    "/schemas-private/a.json",
    "/schemas/../private/a.json",
    "/schemas/..%2fprivate/a.json",
  ])
    expect((await failure(add(path))).code).toBe("unauthorized");
  expect(
    (
      await failure(
        profile()
          .tab()
          .addSchema({ url: `${origin}/schemas/a.json` }),
      )
    ).code,
  ).toBe("unauthorized");
  expect(requests).toEqual([]);
  expect((await failure(add("/schemas/absent?token=t"))).message).toBe(
    `${origin}/schemas/absent answered with the status 404`,
  );
  expect((await failure(add("/schemas/moved"))).message).toContain("redirected");
  expect((await add("/schemas/a.json")).name).toBe("test");
  expect(requests).not.toContain("/private/a.json");
});

test("a real stack asks its provider once, and caches the answer on an update and not on a preview", async () => {
  const plain = fakeCloud().host();
  let asked = 0;
  const getSchema = async () => schemaOf(`${++asked}.0.0`);
  const engine = profile().tab({ host: { load: async () => ({ ...(await plain.load()), getSchema }) } });
  const stack = await engine.selectStack(dev);
  await stack.preview({ program: thing("{ size: 1 }") });
  expect(await engine.getSchema("test")).toBeUndefined();
  await stack.up({ program: thing("{ size: 1 }") });
  expect([asked, (await engine.getSchema("test")).version]).toEqual([1, "1.0.0"]);
  expect((await engine.addSchema({ package: "test", from: dev })).version).toBe("2.0.0");
});
