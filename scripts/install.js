// Installs the dependencies if any is missing or stale. It runs before they exist, so it is plain JavaScript.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
/** @param {string} path */
const readJson = (path) => (existsSync(root + path) ? JSON.parse(readFileSync(root + path, "utf8")) : undefined);

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Stackstep's build tools need Node 20.19 or later, and this is ${process.versions.node}.`);
  process.exit(1);
}

const { dependencies, devDependencies } = readJson("package.json");
const locked = readJson("package-lock.json")?.packages;
const stale = Object.keys({ ...dependencies, ...devDependencies }).some((name) => {
  const installed = readJson(`node_modules/${name}/package.json`)?.version.replace(/^v/, "");
  return !installed || (locked && installed !== locked[`node_modules/${name}`]?.version);
});

if (stale) {
  console.error("Installing dependencies...");
  // Under `npm pack --dry-run` or `npm install --global`, those settings would be inherited.
  const command =
    "npm install --prefer-offline --include=dev --ignore-scripts --no-audit --no-fund --no-save --no-dry-run --no-global";
  // Standard output is left to the command that follows, whose caller may be parsing it.
  process.exitCode = spawnSync(command, { cwd: root, shell: true, stdio: ["ignore", 2, 2] }).status ?? 1;
}
