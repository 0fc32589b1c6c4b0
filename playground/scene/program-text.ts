// Quick looks at a program's text for hints and suggestions. They cost no parse, so typing never waits for them.
import { isScript, PROJECT_FILE } from "../editor/file-kinds.ts";
import { codeOf, type Draft } from "./draft.ts";

const PROJECT = /^(?:name:[ \t]*["']?|\s*\{\s*"name"\s*:\s*")([\w.-]+)["']?[ \t,]*(?:#.*)?\r?$/m;
const TOKEN = /(?:\b(?:type|function)"?:\s*["']?|fn::)(?:pulumi:providers:([a-z][\w-]*)|([a-z][\w-]*):[\w./-])/g;
/** The key and the lines that are indented under it, or in JSON its value. */
const RUNTIME = /^["']?runtime["']?[ \t]*:.*(?:[\r\n]+[ \t#].*)*/m;
const JSON_RUNTIME = /"runtime"\s*:\s*(?:"\w+"|\{[^}]*)/;
const MAIN = /^main:[ \t]*["']?(?:\.\/)?([^\s"'#]+)/m;
const IMPORT = /(?<![\w.])(?:from|import|(?:import|require)\s*\()\s*["']((?:@[\w.-]+\/)?\w[\w.-]*)[/"']/g;
const CONFIG = /\b(\w+)\s*=\s*new\s+(?:\w+\.)?Config\(\s*(?:["']([\w-]+)["']\s*)?\)/g;
const CONFIG_READ = /\b(\w+)\.(get|require)(Secret)?(?:Boolean|Number|Object)?(?:<[^()\n]*>)?\(\s*["']([\w.-]+)["']/g;

/** Whether a Pulumi.yaml is that of a TypeScript or JavaScript program. */
export function isTypeScript({ yaml }: Draft): boolean {
  const text = yaml.trimStart();
  const [runtime = ""] = (text.startsWith("{") ? JSON_RUNTIME : RUNTIME).exec(text) ?? [];
  return /(?<![\w.-])nodejs(?![\w.-])/.test(runtime.replaceAll(/#.*/g, ""));
}

/** The files that the editor offers, with the one that the program starts in first. */
export function sourcesOf(draft: Draft): string[] {
  const paths = Object.keys(draft.files ?? {})
    .filter((path) => path !== PROJECT_FILE)
    .sort();
  if (!isTypeScript(draft)) return [PROJECT_FILE, ...paths.filter((path) => /^(Main|Pulumi\w*)\.yaml$/.test(path))];
  const main = MAIN.exec(draft.yaml)?.[1]?.replace(/\/$/, "") ?? ".";
  const scripts = paths.filter(isScript);
  const isFirst = (path: string) =>
    path === main || path.replace(/\.\w+$/, "") === `${main}/index`.replace(/^\.\//, "");
  const settings = paths.filter((path) => /^(package|tsconfig)\.json$/.test(path));
  return [...new Set([...scripts.filter(isFirst).reverse(), ...scripts]), PROJECT_FILE, ...settings];
}

export const scriptsOf = (draft: Draft) =>
  Object.entries(codeOf(draft)).flatMap(([path, text]) => (isScript(path) ? text : []));

/** The npm packages, and Node's modules, that a program's scripts import. */
export const importsOf = (draft: Draft): string[] => [
  ...new Set(scriptsOf(draft).flatMap((text) => Array.from(text.matchAll(IMPORT), ([, name]) => name as string))),
];

/** The config that a program's scripts read by a key that is written out. */
export const configReadBy = (draft: Draft) =>
  scriptsOf(draft).flatMap((text) => {
    const prefixes = new Map(Array.from(text.matchAll(CONFIG), ([, name, owner]) => [name, owner ? `${owner}:` : ""]));
    return [...text.matchAll(CONFIG_READ)]
      .filter(([, name]) => prefixes.has(name))
      .map(([, name, verb, secret, key]) => ({
        key: `${prefixes.get(name)}${key}`,
        required: verb === "require",
        secret: Boolean(secret),
      }));
  });

export const projectIn = (yaml: string): string | undefined => PROJECT.exec(yaml)?.[1];

/** The packages whose providers a program needs. */
export function packagesIn(draft: Draft): string[] {
  const { yaml } = draft;
  const names = new Set(
    isTypeScript(draft)
      ? importsOf(draft).flatMap((name) => /^@pulumi\/(.+)/.exec(name)?.[1] ?? [])
      : Array.from(yaml.matchAll(TOKEN), ([, provided, used]) => (provided ?? used) as string),
  );
  names.delete("pulumi");
  names.delete(projectIn(yaml) ?? "");
  return [...names];
}
