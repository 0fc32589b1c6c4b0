// The component: a page for each entry, and an index that links to them.
const pulumi = require("@pulumi/pulumi");

class File extends pulumi.CustomResource {
  constructor(name, args, options) {
    super("files:index:File", name, { ...args, size: undefined, sha256: undefined, location: undefined }, options);
  }
}

const escapeHtml = (text) => String(text).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
const html = (title, body) => `<!doctype html>\n<title>${escapeHtml(title)}</title>\n${body}\n`;

class Site extends pulumi.ComponentResource {
  constructor(name, args, options) {
    const known = options.urn !== undefined;
    super("files:index:Site", name, known ? { folder: undefined, index: undefined } : {}, options);
    // A method gets the component as a reference, and the engine fills in its outputs.
    if (known) return;

    const { folder, title = name, pages = {} } = args;
    const file = (page, body) => {
      const path = pulumi.interpolate`${folder}/${page}.html`;
      const content = pulumi.output(title).apply((text) => html(text, body));
      return new File(`${name}-${page}`, { path, content }, { parent: this });
    };
    for (const [page, text] of Object.entries(pages)) file(page, `<p>${escapeHtml(text)}</p>`);
    const links = Object.keys(pages).map((page) => `<a href="${escapeHtml(page)}.html">${escapeHtml(page)}</a>`);

    this.folder = pulumi.output(folder);
    this.index = file("index", links.join("\n")).location;
    this.registerOutputs({ folder: this.folder, index: this.index });
  }

  pathOf(page) {
    return pulumi.interpolate`${this.folder}/${page}.html`;
  }
}

pulumi.runtime.registerResourceModule("files", "index", {
  version: "1.0.0",
  construct: (name, type, urn) =>
    type === "files:index:Site" ? new Site(name, {}, { urn }) : new File(name, {}, { urn }),
});

module.exports = { Site };
