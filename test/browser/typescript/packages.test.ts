// Packages that are not built in.
import { createHash } from "node:crypto";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import { packTar } from "modern-tar";
import { expect, onTestFinished, test } from "vitest";
import { errorsOf, sharePage } from "./support.ts";

const browser = sharePage();

async function pack(manifest, files) {
  const all = Object.entries<string>({ ...files, "package.json": JSON.stringify(manifest) });
  const tarball = gzipSync(
    await packTar(all.map(([name, body]) => ({ header: { name: `package/${name}`, size: body.length }, body }))),
  );
  return { ...manifest, tarball, integrity: `sha512-${createHash("sha512").update(tarball).digest("base64")}` };
}

async function serveRegistry(packages) {
  const requests: string[] = [];
  const server = createServer(({ url = "" }, response) => {
    requests.push(url);
    const [name, file] = decodeURIComponent(url).slice(1).split("/-/");
    const named = packages.filter((found) => found.name === name);
    // As a mirror does, it lists the addresses of its source.
    const dist = ({ version, integrity }) => ({
      integrity,
      tarball: `https://source.invalid/${name}/-/${version}.tgz`,
    });
    const versions = Object.fromEntries(named.map((found) => [found.version, { dist: dist(found) }]));
    const listing = JSON.stringify({ versions, "dist-tags": { latest: named.at(-1)?.version } });
    response.writeHead(named.length > 0 ? 200 : 404, { "access-control-allow-origin": "*" });
    response.end(file ? named.find(({ version }) => file === `${version}.tgz`).tarball : listing);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return { requests, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

const DEEP = `${"deep/".repeat(25)}file`;
const colours = (version) => pack({ name: "colours", version }, { "index.js": `module.exports = "${version}";` });
const theme = pack(
  {
    name: "@acme/theme",
    version: "1.2.0",
    type: "module",
    exports: { ".": { import: `./${DEEP}.js` } },
    dependencies: { colours: "^1", unused: "1", "@pulumi/aws": "^6" },
    scripts: { postinstall: "exit 1" },
  },
  {
    [`${DEEP}.js`]:
      'import colours from "colours"; import * as aws from "@pulumi/aws"; export const uses = [colours, aws.sqs.Queue.name];',
    "index.d.ts": "export const uses: string[];",
  },
);
const files = {
  "package.json": JSON.stringify({ dependencies: { "@acme/theme": "^1.0.0", colours: "2", typescript: "5" } }),
  "index.ts":
    'import { uses } from "@acme/theme"; import colours from "colours"; export const all = [...uses, colours];',
};

test("a registry is asked only once the user agrees, for what is imported, and then the cache serves", async () => {
  const { url, requests } = await serveRegistry(
    await Promise.all([theme, ...["1.0.0", "1.5.0", "2.0.0"].map(colours)]),
  );
  const stack = browser.stack();
  const run = (agrees) => stack.preview(files, { options: { registry: { url, agrees } } });

  const declined = await run(false);
  expect(errorsOf(declined)).toMatchObject([
    { message: expect.stringContaining("was not agreed to"), at: "index.ts:1" },
  ]);
  expect(requests).toEqual([]);

  const agreed = await run(true);
  expect(errorsOf(agreed)).toEqual([]);
  expect(agreed.asked).toEqual([
    [
      { name: "@acme/theme", range: "^1.0.0" },
      { name: "colours", range: "2" },
    ],
  ]);
  expect(agreed.outputs.all).toEqual(["1.5.0", "Queue", "2.0.0"]);
  expect(agreed.diagnostics).toMatchObject([
    {
      severity: "warning",
      message: expect.stringMatching(/^@acme\/theme asks for @pulumi\/aws \^6, and the built-in 7/),
    },
  ]);
  expect(requests.join()).not.toMatch(/unused|typescript|aws/);

  requests.length = 0;
  expect(await run(false)).toMatchObject({ outputs: agreed.outputs, asked: [] });
  expect(requests).toEqual([]);
});

test("a tarball that does not match the registry's hash, or the lock file's, is refused", async () => {
  const [one, two] = await Promise.all(["1.0.0", "2.0.0"].map(colours));
  const { url } = await serveRegistry([one, { ...two, integrity: one.integrity }]);
  const options = { registry: { url, agrees: true } };
  const lock = JSON.stringify({ packages: { "node_modules/colours": { version: "1.0.0", integrity: two.integrity } } });
  const stack = browser.stack();
  for (const more of [{}, { "package-lock.json": lock }]) {
    const result = await stack.preview({ "index.ts": 'import "colours";', ...more }, { options });
    expect(errorsOf(result)).toMatchObject([{ message: expect.stringContaining("does not match its integrity hash") }]);
  }
});

test("a dropped tarball needs no registry, and a damaged one is named", async () => {
  const tarballs = (await Promise.all([theme, colours("3.0.0")])).map(({ tarball }) => [...tarball]);
  const stack = browser.stack();
  expect((await stack.preview(files, { project: { tarballs } })).outputs.all).toEqual(["3.0.0", "Queue", "3.0.0"]);
  const damaged = await stack.preview(files, { project: { tarballs: [tarballs[0], tarballs[1].slice(0, 60)] } });
  expect(errorsOf(damaged)).toMatchObject([
    { code: "invalid-file", message: expect.stringMatching(/^Tarball 2 .* not a whole/) },
  ]);
});

test("a tarball's own scripts can be deployed, and no built-in service is mixed into one that replaces it", async () => {
  const { tarball } = await pack(
    { name: "@pulumi/aws", version: "6.0.0" },
    {
      "index.js": "exports.s3 = () => require('./s3'); exports.folder = __dirname;",
      "s3/index.js": "exports.own = 6;",
    },
  );
  const index = `import * as pulumi from "@pulumi/pulumi"; import * as aws from "@pulumi/aws";
    const parent = new pulumi.CustomResource("aws:s3/bucket:Bucket", "parent");
    const [packed, copy] = [aws.folder + "/s3", "copy"].map((path) => new pulumi.asset.FileArchive(path));
    const child = new pulumi.CustomResource("other:index:Thing", "child", { packed, copy }, { parent });
    export const own = child.id.apply(() => aws.s3().own);`;
  const { outputs, stored, errors } = await browser
    .stack()
    .up({ "index.ts": index, "copy/index.js": "exports.own = 6;" }, { project: { tarballs: [[...tarball]] } });
  expect([errors, outputs]).toEqual([[], { own: 6 }]);
  const { packed, copy } = stored.find(({ urn }) => urn.endsWith("::child")).inputs;
  expect([packed.hash, copy.hash]).toEqual([expect.stringMatching(/^\w{64}$/), packed.hash]);
});

test("an editor gets the declarations of tarballs and of schemas", async () => {
  const declarations = await browser.page.evaluate(
    async (bytes) => {
      const { openEngine, createSandbox } = globalThis.stackstep;
      const sandbox = createSandbox({ url: "/dist/sandbox", schemas: await openEngine({ storage: "memory" }) });
      const index = 'import type { uses } from "@acme/theme"; import * as demo from "@pulumi/demo"; half typed (';
      return sandbox.declarations({ files: { "index.ts": index }, tarballs: [new Uint8Array(bytes)] });
    },
    [...(await theme).tarball],
  );
  expect(declarations["@acme/theme/index.d.ts"]).toBe("export const uses: string[];");
  expect(declarations["@pulumi/demo/index.d.ts"]).toContain("constructor(name: string, args: NetworkArgs,");
  expect(declarations["@pulumi/demo/index.d.ts"]).toContain('readonly "gateway": pulumi.Output<string>;');
});
