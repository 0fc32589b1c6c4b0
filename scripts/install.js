// Installs the dependencies if any is missing or stale. It runs before they exist, so it is plain JavaScript.
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
/** @param {string} path */
const readJson = (path) => (existsSync(root + path) ? JSON.parse(readFileSync(root + path, "utf8")) : undefined);

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Stackstep's build tools need Node 20.19 or later, and this is ${process.versions.node}.`);
  process.exit(1);
}

/** Only checks, tests and examples use these. With `--start` they are left for the first command that needs them. */
const TOOLS =
  /^(@arethetypeswrong\/|@biomejs\/|@bufbuild\/(buf|protoc-gen-es)$|@microsoft\/|(axe-core|playwright-core|publint|react|react-dom|vitest|webpack)$)/;

const manifest = readJson("package.json");
const starting = process.argv.includes("--start");
const devDependencies = Object.fromEntries(
  Object.entries(manifest.devDependencies).filter(([name]) => !starting || !TOOLS.test(name)),
);
const locked = readJson("package-lock.json")?.packages;
const stale = Object.keys({ ...manifest.dependencies, ...devDependencies }).some((name) => {
  const installed = readJson(`node_modules/${name}/package.json`)?.version.replace(/^v/, "");
  return !installed || (locked && installed !== locked[`node_modules/${name}`]?.version);
});

/** @param {string} cwd */
function install(cwd) {
  // Under `npm pack --dry-run` or `npm install --global`, those settings would be inherited.
  const command =
    "npm install --prefer-offline --include=dev --ignore-scripts --no-audit --no-fund --no-save --no-dry-run --no-global";
  // Standard output is left to the command that follows, whose caller may be parsing it.
  return spawnSync(command, { cwd, shell: true, stdio: ["ignore", 2, 2] }).status ?? 1;
}

/** npm installs all that a manifest names, so it gets a shorter one, in a folder of its own. */
function installWithoutTools() {
  const folder = `${root}.installing/`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}package.json`, JSON.stringify({ ...manifest, devDependencies }));
  for (const file of ["package-lock.json", ".npmrc"])
    if (existsSync(root + file)) copyFileSync(root + file, folder + file);
  const status = install(folder);
  if (status === 0) renameSync(`${folder}node_modules`, `${root}node_modules`);
  rmSync(folder, { recursive: true });
  return status;
}

if (stale) {
  console.error("Installing dependencies...");
  process.exitCode = starting && !existsSync(`${root}node_modules`) ? installWithoutTools() : install(root);
}
