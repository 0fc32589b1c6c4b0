// The one folder that the provider may touch. Whoever starts the provider chooses it, and a program cannot.
const fs = require("node:fs/promises");
const path = require("node:path");

const root = path.resolve(process.env.FILES_ROOT || path.join(__dirname, "out"));

/** Plain names joined by slashes. None starts with a dot, so none is "..". */
const isPlainPath = (name) => typeof name === "string" && /^[\w-][\w.-]*(\/[\w-][\w.-]*)*$/.test(name);

const unlessMissing = (error) => {
  if (error.code !== "ENOENT") throw error;
};

async function locate(name) {
  if (!isPlainPath(name)) throw new Error(`${JSON.stringify(name)} is not a plain path inside the provider's folder`);
  let file = root;
  for (const part of name.split("/")) {
    file = path.join(file, part);
    const stats = await fs.lstat(file).catch(unlessMissing);
    if (stats?.isSymbolicLink()) throw new Error(`${name} goes through a symbolic link`);
  }
  return file;
}

/** With `fresh`, a file that exists already is an error, as a name that is taken is in a cloud. */
async function write(name, content, { fresh }) {
  const file = await locate(name);
  await fs.mkdir(path.dirname(file), { recursive: true });
  await fs.writeFile(file, content, { flag: fresh ? "wx" : "w" }).catch((error) => {
    throw error.code === "EEXIST" ? new Error(`${name} already exists`) : error;
  });
}

/** `undefined` if there is no such file. */
const read = async (name) => fs.readFile(await locate(name), "utf8").catch(unlessMissing);

const remove = async (name) => fs.rm(await locate(name), { force: true });

module.exports = { root, isPlainPath, write, read, remove };
