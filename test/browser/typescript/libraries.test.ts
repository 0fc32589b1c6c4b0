// What libraries and programs take for granted under Node.
import { expect, test } from "vitest";
import { errorsOf, sharePage } from "./support.ts";

const browser = sharePage();

async function outputsOf(files) {
  const result = await browser.stack().up(files);
  expect(errorsOf(result)).toEqual([]);
  return result.outputs;
}

test("Node's modules bear what libraries do to them as they load", async () => {
  const outputs = await outputsOf({
    "note.txt": "a",
    "index.js": `
    const [fs, http, net, util, zlib] = ["fs", "http", "net", "util", "zlib"].map(require);
    const copy = (from, to) => Object.getOwnPropertyNames(from).reduce(
      (to, key) => Object.defineProperty(to, key, Object.getOwnPropertyDescriptor(from, key)), to);

    const https = require("https");
    const bundled = copy(https, Object.create(Object.getPrototypeOf(https)));
    function Patient(options) { http.Agent.call(this, options); }
    util.inherits(Patient, http.Agent);
    exports.agents = [new bundled.default.Agent({ keepAlive: true }), new Patient({ keepAlive: true }).on("free", () => {})]
      .map(({ options }) => options.keepAlive);
    try { bundled.get("/"); } catch ({ message }) { exports.refusal = message; }

    exports.tables = [http.METHODS.includes("PUT"), http.STATUS_CODES[404]];
    exports.addresses = ["10.0.0.1", "10.0.0.256", "2001:db8::1", "1::2::3", "host"].map(net.isIP);
    exports.streams = typeof copy(fs, {}).ReadStream;
    exports.types = [Buffer.alloc(1), []].map(util.types.isUint8Array);
    exports.waited = util.promisify(setTimeout)(1, "done");
    exports.zipped = util.promisify(zlib.gzip)("z").then((bytes) => String(zlib.gunzipSync(bytes)));
    exports.piped = new Promise((resolve) =>
      fs.createReadStream("note.txt").pipe(require("crypto").createHash("md5").setEncoding("hex")).on("data", resolve));`,
  });
  expect(outputs).toEqual({
    agents: [true, true],
    refusal: expect.stringMatching(/`https.get`.*no network/),
    tables: [true, "Not Found"],
    addresses: [4, 0, 6, 0, 0],
    streams: "function",
    types: [true, false],
    waited: "done",
    zipped: "z",
    piped: "0cc175b9c0f1b6a831c399e269772661",
  });
});

test("a folder is listed by paths that start from the one given", async () => {
  const outputs = await outputsOf({
    "www/index.html": "",
    "www/css/a.css": "",
    "index.ts": `import * as fs from "fs";
    export const names = fs.readdirSync("./www", { recursive: true });
    export const entries = fs.promises.readdir("www", { recursive: true, withFileTypes: true })
      .then((all) => all.filter((each) => each.isFile()).map(({ parentPath, name }) => [parentPath, name]));`,
  });
  expect(outputs.names).toEqual(["css", "index.html", "css/a.css"]);
  expect(outputs.entries.map(String)).toEqual(["www,index.html", "www/css,a.css"]);
});

test("a project's own gRPC is not the SDK's, and an ES module may say what `require` gives", async () => {
  const outputs = await outputsOf({
    "node_modules/@grpc/grpc-js/package.json": '{ "main": "real.js" }',
    "node_modules/@grpc/grpc-js/real.js": 'exports.whose = "the project\'s";',
    "answer.mjs": 'const answer = () => 42; export { answer as "module.exports" };',
    "index.js": 'exports.whose = require("@grpc/grpc-js").whose; exports.answer = require("./answer.mjs")();',
  });
  expect(outputs).toEqual({ whose: "the project's", answer: 42 });
});

test("an object of a simulated chart has what is read of it, and can be depended on", async () => {
  const outputs = await outputsOf(`import * as k8s from "@pulumi/kubernetes";
    const chart = new k8s.helm.v3.Chart("blog", { chart: "blog" });
    const service = chart.getResource("v1/Service", "web", "front");
    new k8s.core.v1.ConfigMap("after", {}, { dependsOn: [service] });
    export const name = service.metadata.name;
    export const inside = service.apply(({ spec }) => spec.apply(({ clusterIP }) => clusterIP));
    export const outside = chart.getResourceProperty("v1/Service", "front", "status")
      .apply((status) => status.loadBalancer.ingress[0].hostname);`);
  expect(outputs).toEqual({
    name: "front",
    inside: expect.stringMatching(/^[\d.]+$/),
    outside: expect.stringMatching(/\.example\.com$/),
  });
});

test.each([
  ['{ "compilerOptions": { "target": "es2020" } }', ["a", "b"]],
  ['\uFEFF// Shared\r\n{ "extends": "./base", "compilerOptions": { "strict": true, }, }', ["b"]],
  ['{ "extends": "./base.json", "compilerOptions": { "useDefineForClassFields": false } }', ["a", "b"]],
])("a field with no value means what tsconfig.json says: %j", async (tsconfig, kept) => {
  const outputs = await outputsOf({
    "tsconfig.json": tsconfig,
    "base.json": '{ "compilerOptions": { "target": "ES2022" } }',
    "index.ts": `class Base { constructor() { Object.assign(this, { a: "a", b: "b" }); } }
    class Thing extends Base { readonly a!: string; declare b: string; constructor(private c?: string) { super(); } }
    export const kept = Object.values(new Thing()).filter(Boolean);`,
  });
  expect(outputs.kept).toEqual(kept);
});
