// Finds each browser, and installs one that is missing, so that no browser test is ever skipped.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium, firefox } from "playwright-core";

const programFiles = process.env.PROGRAMFILES ?? "C:\\Program Files";

const BROWSERS = {
  chromium: {
    type: chromium,
    variable: "CHROMIUM",
    commands: ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"],
    places: [
      "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
      "/Applications/Chromium.app/Contents/MacOS/Chromium",
      join(programFiles, "Google/Chrome/Application/chrome.exe"),
    ],
    debian: "chromium",
  },
  firefox: {
    type: firefox,
    variable: "FIREFOX",
    commands: ["firefox-esr", "firefox"],
    places: ["/Applications/Firefox.app/Contents/MacOS/firefox", join(programFiles, "Mozilla Firefox/firefox.exe")],
    debian: "firefox-esr",
  },
};

export type BrowserName = keyof typeof BROWSERS;

function find(name: BrowserName): string | undefined {
  const { type, variable, commands, places } = BROWSERS[name];
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = commands.flatMap((command) => folders.map((folder) => join(folder, command)));
  return process.env[variable] || [...onPath, ...places, type.executablePath()].find((path) => existsSync(path));
}

const succeeds = (command: string, args: string[], timeout = 600_000) =>
  spawnSync(command, args, { stdio: ["ignore", 2, 2], timeout }).status === 0;

function downloadFromPlaywright(name: BrowserName): boolean {
  const cli = fileURLToPath(new URL("../../../node_modules/playwright-core/cli.js", import.meta.url));
  return succeeds(process.execPath, [cli, "install", "--no-shell", name], 240_000);
}

function installFromDebian(name: BrowserName): boolean {
  const asRoot = process.getuid?.() === 0 ? [] : ["sudo", "-n"];
  const apt = (...args: string[]) =>
    succeeds("env", [...asRoot, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", ...args]);
  return apt("update", "-qq") && apt("install", "-y", "-qq", "--no-install-recommends", BROWSERS[name].debian);
}

export function executableOf(name: BrowserName): string {
  if (!find(name) && !downloadFromPlaywright(name)) installFromDebian(name);
  const path = find(name);
  if (path) return path;
  throw new Error(`Could not find or install ${name}. Install it, or set ${BROWSERS[name].variable} to its path.`);
}
