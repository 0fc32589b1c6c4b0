// A provider that manages the files in one folder. It is written with Pulumi's own SDK, and knows nothing of Stackstep.
const { createHash } = require("node:crypto");
const path = require("node:path");
const pulumi = require("@pulumi/pulumi");
const folder = require("./folder.js");
const schema = require("./schema.json");
const { Site } = require("./site.js");

const { isRpcSecret, unwrapRpcSecret: reveal, unknownValue, specialSigKey, specialSecretSig } = pulumi.runtime;

/** What follows from a secret content is secret too. */
function describe(name, content, secret = isRpcSecret(content)) {
  const text = reveal(content);
  const mark = (value) => (secret ? { [specialSigKey]: specialSecretSig, value } : value);
  return {
    path: name,
    content: mark(text),
    size: mark(Buffer.byteLength(text)),
    sha256: mark(createHash("sha256").update(text).digest("hex")),
    location: path.join(folder.root, name),
  };
}

const provider = {
  version: schema.version,
  schema: JSON.stringify(schema),

  async check(_urn, _olds, news) {
    const inputs = { ...news, content: news.content ?? "" };
    const failures = [];
    if (inputs.path !== unknownValue && !folder.isPlainPath(inputs.path)) {
      failures.push({ property: "path", reason: "must be a plain relative path, such as notes/today.txt" });
    }
    if (typeof reveal(inputs.content) !== "string") failures.push({ property: "content", reason: "must be text" });
    return { inputs, failures };
  },

  async diff(_id, _urn, olds, news) {
    const replaces = olds.path === news.path ? [] : ["path"];
    const edited =
      reveal(olds.content) !== reveal(news.content) || isRpcSecret(olds.content) !== isRpcSecret(news.content);
    return { changes: edited || replaces.length > 0, replaces };
  },

  async create(_urn, { path: name, content }) {
    await folder.write(name, reveal(content), { fresh: true });
    return { id: name, outs: describe(name, content) };
  },

  async read(id, _urn, olds) {
    const text = await folder.read(id);
    if (text === undefined) return { id: "", props: {} };
    const props = describe(id, text, isRpcSecret(olds.content));
    return { id, props, inputs: { path: id, content: props.content } };
  },

  async update(id, _urn, _olds, { content }) {
    await folder.write(id, reveal(content), { fresh: false });
    return { outs: describe(id, content) };
  },

  delete: (id) => folder.remove(id),

  async invoke(token, args) {
    if (token !== "files:index:readFile") throw new Error(`There is no function ${token}`);
    if (!folder.isPlainPath(args.path)) {
      return { outputs: {}, failures: [{ property: "path", reason: "must be a plain relative path" }] };
    }
    const content = await folder.read(args.path);
    return { outputs: { exists: content !== undefined, content: content ?? "" } };
  },

  async construct(name, type, inputs, options) {
    if (type !== "files:index:Site") throw new Error(`There is no component ${type}`);
    // Even a preview must know which children there are.
    if (pulumi.Output.isInstance(inputs.pages) || Object.values(inputs.pages ?? {}).some(pulumi.Output.isInstance)) {
      throw new pulumi.InputPropertyError({ propertyPath: "pages", reason: "must be plain text, with no outputs" });
    }
    const site = new Site(name, inputs, options);
    return { urn: site.urn, state: { folder: site.folder, index: site.index } };
  },

  async call(token, { __self__: site, page }) {
    if (token !== "files:index:Site/pathOf") throw new Error(`There is no method ${token}`);
    return { outputs: { path: pulumi.output(site).apply((self) => self.pathOf(page)) } };
  },
};

pulumi.provider.main(provider, process.argv.slice(2));
