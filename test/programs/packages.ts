// One folder of npm packages for all projects. Node reads them where they are, and the browser from a registry over them.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Dependency } from "./project.ts";

/** The sandbox has these, so Node gets the same copies, whatever version a project or a package asks for. */
const BUILT_IN = ["pulumi", "aws", "gcp", "kubernetes", "random", "tls"].map((name) => `@pulumi/${name}`);
const OUR_MODULES = fileURLToPath(new URL("../../node_modules", import.meta.url));

const isLocal = ({ range }: Dependency) => /^(file|link):/.test(range);
const isFromNpm = (dependency: Dependency) => !BUILT_IN.includes(dependency.name) && !isLocal(dependency);

/** Projects ask for several versions of a package, so each range is installed under a name of its own. */
const aliasOf = ({ name, range }: Dependency) =>
  `${name.replace(/\W/g, "-").replace(/^-/, "")}-${Buffer.from(range).toString("hex")}`;

function link(target: string, path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { recursive: true, force: true });
  symlinkSync(target, path, "junction");
}

const readJson = (path: string) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {});

export function packagesIn(folder: string) {
  const modules = join(folder, "node_modules");
  const [empty, manifestFile] = [join(folder, "empty"), join(folder, "package.json")];
  const isInstalled = (dependency: Dependency) => existsSync(join(modules, aliasOf(dependency), "package.json"));

  /** As optional ones, so that npm goes on without a package that it cannot get. */
  function npmInstall(wanted: readonly Dependency[], rangeOf: (range: string) => string): void {
    const specs = wanted.map(({ name, range }) => {
      const spec = range.startsWith("npm:") ? range : `npm:${name}@${rangeOf(range)}`;
      return [aliasOf({ name, range }), spec];
    });
    // npm must neither download the built-in packages nor touch ours, so it is given an empty one in their place.
    mkdirSync(empty, { recursive: true });
    writeFileSync(join(empty, "package.json"), "{}");
    for (const name of BUILT_IN) link(empty, join(modules, name));
    const manifest = {
      dependencies: Object.fromEntries(BUILT_IN.map((name) => [name, "file:empty"])),
      overrides: Object.fromEntries(BUILT_IN.map((name) => [name, `$${name}`])),
      optionalDependencies: { ...readJson(manifestFile).optionalDependencies, ...Object.fromEntries(specs) },
    };
    writeFileSync(manifestFile, JSON.stringify(manifest));
    const flags = ["--ignore-scripts", "--legacy-peer-deps", "--no-bin-links", "--no-audit", "--no-fund", "--force"];
    const args = ["install", "--prefix", folder, "--cache", join(folder, "cache"), "--loglevel=error", ...flags];
    spawnSync("npm", args, { cwd: folder, stdio: ["ignore", "ignore", "inherit"] });
    for (const name of BUILT_IN) link(join(OUR_MODULES, name), join(modules, name));
  }

  /** Returns those that it could not install. A version that the registry lacks gives way to one of its major. */
  function install(dependencies: readonly Dependency[]): Dependency[] {
    const missing = () => dependencies.filter((each) => isFromNpm(each) && !isInstalled(each));
    for (const rangeOf of [String, (range: string) => /^[~^]?(\d+)\./.exec(range)?.[1] ?? range])
      if (missing().length > 0) npmInstall(missing(), rangeOf);
    return missing();
  }

  /** Gives a copy of a project its node_modules. */
  function linkInto(project: string, dependencies: readonly Dependency[]): void {
    const add = (name: string, target: string) => link(target, join(project, "node_modules", name));
    for (const name of BUILT_IN) add(name, join(OUR_MODULES, name));
    for (const each of dependencies) {
      if (isLocal(each)) add(each.name, resolve(project, each.range.replace(/^\w+:/, "")));
      else if (isFromNpm(each)) add(each.name, join(modules, aliasOf(each)));
    }
  }

  /** A range is tagged with the version that Node got for it. */
  function tagsOf(name: string, dependencies: readonly Dependency[]) {
    const versionOf = (each: Dependency) =>
      readJson(join(modules, aliasOf(each), "package.json")).version?.replace(/^v/, "");
    return Object.fromEntries(
      dependencies.flatMap((each) => (each.name === name ? [[each.range, versionOf(each)]] : [])),
    );
  }

  /** Lists only what is installed. npm's cache keeps each tarball under its hash. */
  function registry(dependencies: readonly Dependency[]): RequestListener {
    const listings = new Map<string, Record<string, object>>();
    const tarballs = new Map<string, string>();
    const locked = readJson(join(folder, "package-lock.json")).packages ?? {};
    for (const [path, { name: real, version, integrity }] of Object.entries<Record<string, string>>(locked)) {
      if (!integrity || !version) continue;
      const name = real ?? path.replace(/.*node_modules\//, "");
      const [algorithm = "", hash = ""] = integrity.split(/[- ]/);
      const hex = Buffer.from(hash, "base64").toString("hex");
      const parts = [algorithm, hex.slice(0, 2), hex.slice(2, 4), hex.slice(4)];
      tarballs.set(`-/${hex}`, join(folder, "cache/_cacache/content-v2", ...parts));
      listings.set(name, { ...listings.get(name), [version]: { dist: { tarball: `/-/${hex}`, integrity } } });
    }
    return (request, response) => {
      const path = decodeURIComponent(request.url ?? "").slice(1);
      const [tarball, versions] = [tarballs.get(path), listings.get(path)];
      const listing = versions && JSON.stringify({ versions, "dist-tags": tagsOf(path, dependencies) });
      const body = tarball && existsSync(tarball) ? readFileSync(tarball) : listing;
      response.writeHead(body ? 200 : 404, { "access-control-allow-origin": "*" }).end(body);
    };
  }

  return { install, linkInto, registry };
}

export type Packages = ReturnType<typeof packagesIn>;
