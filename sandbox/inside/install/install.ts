// Puts the packages that a project imports under node_modules, before any of its code runs.
import path from "path-browserify";
import satisfies from "semver/functions/satisfies.js";
import validRange from "semver/ranges/valid.js";
import { cached } from "../../../src/model/cached.ts";
import { messageOf } from "../../../src/model/errors.ts";
import { own } from "../../../src/model/values.ts";
import { matchesIntegrity } from "../../integrity.ts";
import type { Problem, Supplier, Wanted } from "../../protocol.ts";
import { addScript, isFile, listFolder, readBytes, readText, writeFile } from "../disk.ts";
import { load, made, refusals } from "../modules/loader.ts";
import { packageAt, rangesOf, readJson, scopeOf } from "../modules/packages.ts";
import { asFolder, findPackage, links, SDK } from "../modules/resolve.ts";
import { PROJECT, SandboxError, shownPath } from "../problems.ts";
import { modulesOf } from "./schema-module.ts";
import { declarationsOf } from "./schema-types.ts";
import { installBuiltIn } from "./services.ts";
import { isDeclaration, type Purpose, type Unpacked, unpackTarball } from "./tarball.ts";
import { packagesIn, Usage } from "./usage.ts";

const MAX_PACKAGES = 1000;
/** Of a larger schema, only the members that the code names are made. */
const WHOLE_SCHEMA = 1000;

/** A package that the modules in the folder `from` import. */
interface Need {
  readonly name: string;
  readonly range: string | undefined;
  readonly from: string;
}

type Locked = Readonly<Record<string, { readonly version?: string; readonly integrity?: string }>>;

export interface Installed {
  readonly warnings: readonly Problem[];
  /** By their path under node_modules. */
  readonly declarations: Record<string, string>;
}

const fits = (version: string | undefined, range: string | undefined) =>
  !range || !validRange(range) || satisfies(version ?? "", range);
const isOwn = (folder: string) => folder === PROJECT || folder.startsWith(`${PROJECT}/`);

export async function install(
  entries: readonly string[],
  tarballs: readonly Blob[],
  supplier: Supplier,
  purpose: Purpose,
): Promise<Installed> {
  const usage = new Usage();
  const warnings: Problem[] = [];
  const declarations: Record<string, string> = {};
  const builtIn = new Set([SDK]);
  const dropped = new Map<string, Unpacked>();
  const lockFile = `${PROJECT}/package-lock.json`;
  const locked: Locked = (isFile(lockFile) && Object(readJson(lockFile)).packages) || {};
  let waiting: Need[] = [];
  let count = 0;

  async function open(tarball: Blob, what: string): Promise<Unpacked> {
    try {
      const unpacked = await unpackTarball(tarball, purpose);
      const { name, version } = unpacked.manifest;
      const { version: lockedVersion, integrity } = own(locked, `node_modules/${name}`) ?? {};
      if (integrity && lockedVersion === version && !(await matchesIntegrity(tarball, integrity))) {
        throw new Error(`it is not the ${name} ${version} whose hash is in package-lock.json`);
      }
      return unpacked;
    } catch (error) {
      throw new SandboxError("invalid-file", `${what} cannot be used: ${messageOf(error)}`);
    }
  }

  function needsOfProject(): void {
    for (const [name, from] of usage.missing) {
      const scopes = [scopeOf(from), PROJECT].map((folder) => packageAt(folder ?? PROJECT));
      const range = scopes.map((scope) => own({ ...scope?.devDependencies, ...rangesOf(scope) }, name)).find(Boolean);
      waiting.push({ name, range: range && String(range), from });
    }
    usage.missing.clear();
  }

  function add({ name, from }: Need, { manifest, files }: Unpacked): void {
    if (++count > MAX_PACKAGES)
      throw new SandboxError("limit-exceeded", `The project needs more than the limit of ${MAX_PACKAGES} packages`);
    const folder = path.join(findPackage(name, "/") ? from : "/", "node_modules", name);
    const imported = new Set<string>();
    for (const [file, bytes] of files) {
      const target = path.join(folder, file);
      const isScript = /\.[cm]?js$/.test(file);
      if (isScript || isDeclaration(file)) addScript(target, bytes);
      else writeFile(target, bytes);
      if (purpose === "declarations" && (isDeclaration(file) || file === "package.json"))
        declarations[shownPath(target)] = readText(target);
      if (!isScript && !isDeclaration(file)) continue;
      const text = readText(target);
      const packages = packagesIn(text);
      for (const other of packages) imported.add(other);
      if (packages.some((other) => other !== SDK && own(supplier.manifest.packages, other))) usage.addWords(text);
    }
    const ranges = rangesOf(manifest);
    for (const other of imported) {
      const range = own(ranges, other);
      if (range !== undefined || own(supplier.manifest.packages, other))
        waiting.push({ name: other, range, from: folder });
    }
  }

  /** A dependency such as `file:sdks/acme` or `file:acme-1.0.0.tgz`. */
  async function addLocal(need: Need, protocol: string, named: string): Promise<void> {
    const target =
      protocol === "workspace"
        ? listFolder(PROJECT)
            ?.map((file) => path.dirname(`${PROJECT}/${file}`))
            .find((folder) => packageAt(folder)?.name === need.name)
        : path.resolve(scopeOf(need.from) ?? PROJECT, named);
    const tarball = target && readBytes(target);
    const entry = target && !tarball && asFolder(target);
    if (tarball) add(need, await open(new Blob([tarball]), shownPath(target)));
    else if (entry) {
      links.set(need.name, target);
      usage.follow(entry);
      needsOfProject();
    } else
      refusals.set(
        need.name,
        `package.json says that it is \`${need.range}\`, which is not among the project's files. Add it`,
      );
  }

  async function addSchema(name: string): Promise<boolean> {
    const short = /^@pulumi\/(.+)/.exec(name)?.[1];
    const listing = short && (await supplier.getSchema(short));
    if (!short || !listing) return false;
    const all = [...listing.resourceTokens, ...listing.functionTokens];
    const isNamed = (token: string) =>
      [token.replace(/.*:/, ""), `${token.replace(/.*:/, "")}Output`].some((word) => usage.words.has(word));
    const schema = await supplier.getSchema(short, [
      `pulumi:providers:${short}`,
      ...(all.length > WHOLE_SCHEMA ? all.filter(isNamed) : all),
    ]);
    if (!schema) return false;
    const manifest = JSON.stringify({ name, version: schema.version });
    addScript(`/node_modules/${name}/package.json`, manifest);
    declarations[`${name}/package.json`] = manifest;
    const built = new Map<string, ReturnType<typeof modulesOf>>();
    for (const [file, text] of Object.entries(declarationsOf(schema))) {
      declarations[`${name}/${file}`] = text;
      const script = `/node_modules/${name}/${file.replace(/\.d\.ts$/, ".js")}`;
      const modules = () =>
        cached(built, name, () => modulesOf(load(`/node_modules/${SDK}/index.js`) as never, schema));
      addScript(script, "");
      made.set(script, () => modules().get(file.replace(/\/?index\.d\.ts$/, "")));
    }
    return true;
  }

  function addBuiltIn({ name, range, from }: Need, version: string): void {
    builtIn.add(name);
    // An exact version is what `pulumi new` writes, and any release of the same major does as well.
    if (fits(version, range) || fits(version, `^${/\d+/.exec(range ?? "")}`)) return;
    const line =
      readText(`${scopeOf(from)}/package.json`)
        .split("\n")
        .findIndex((text) => text.includes(`"${name}"`)) + 1;
    const message = `${isOwn(from) ? "package.json" : shownPath(from)} asks for ${name} ${range}, and the built-in ${version} is used.${name === SDK ? "" : " To use another version, add its tarball"}`;
    warnings.push({
      severity: "warning",
      code: "unsupported",
      message,
      place: { file: shownPath(`${scopeOf(from)}/package.json`), line },
    });
  }

  /** False if only a registry could have it. */
  async function addAtHand(need: Need): Promise<boolean> {
    const { name, range, from } = need;
    const found = findPackage(name, from);
    if (found && (dropped.has(name) || links.has(name) || fits(packageAt(found)?.version, range))) return true;
    const [, protocol, named = ""] = /^(file|link|workspace):(.*)/.exec(range ?? "") ?? [];
    const [tarball, version] = [dropped.get(name), own(supplier.manifest.packages, name)?.version];
    if (tarball && name !== SDK) add(need, tarball);
    else if (protocol && isOwn(from) && name !== SDK) await addLocal(need, protocol, named);
    else if (version) addBuiltIn(need, version);
    else if (/^(?!npm:)\w[\w+]*:|^[\w-]+\//.test(range ?? ""))
      refusals.set(name, `It comes from \`${range}\`, and only a registry's packages are downloaded. Add its tarball`);
    else return made.has(`${found}/index.js`) || addSchema(name);
    return true;
  }

  function wantedFor({ name, range = "latest", from }: Need): Wanted {
    const [, realName = name, realRange = range] = /^npm:(@?[^@]+)@?(.*)/.exec(range) ?? [];
    const pins = [`${from.slice(1)}/node_modules/${name}`, `node_modules/${name}`].map((key) => own(locked, key));
    const pin = pins.find((pin) => pin?.version && fits(pin.version, realRange));
    return { name: realName, range: pin?.version ?? (realRange || "*"), integrity: pin?.integrity };
  }

  for (const [index, tarball] of tarballs.entries()) {
    const unpacked = await open(tarball, `Tarball ${index + 1}`);
    dropped.set(unpacked.manifest.name as string, unpacked);
  }
  for (const entry of entries) usage.follow(entry);
  if (purpose === "run") usage.followComputed();
  // An editor needs the packages that are imported only for their types too.
  for (const entry of purpose === "declarations" ? entries : []) {
    for (const name of packagesIn(readText(entry)))
      if (!findPackage(name, PROJECT)) usage.missing.set(name, path.dirname(entry));
  }
  needsOfProject();

  while (waiting.length > 0) {
    const remote: Need[] = [];
    for (const need of waiting) if (!(await addAtHand(need))) remote.push(need);
    waiting = [];
    const downloads = remote.length > 0 ? await supplier.download(remote.map(wantedFor)) : [];
    for (const [index, need] of remote.entries()) {
      const [download, found] = [downloads[index], findPackage(need.name, need.from)];
      if (!download || (found && fits(packageAt(found)?.version, need.range))) continue;
      if ("tarball" in download) add(need, await open(download.tarball, `The package ${need.name}`));
      else
        refusals.set(
          need.name,
          `It is not built in, and ${download.refusal}. Add the tarball that \`npm pack ${need.name}\` makes`,
        );
    }
  }

  if (purpose === "run")
    await Promise.all(
      [...builtIn].map((name) => installBuiltIn(name, usage.whole.has(name) ? "all" : usage.words, supplier)),
    );
  return { warnings, declarations };
}
