// Turns the YAML that an import gives into the code that declares the same resources.
import { isPlainObject, type Properties, type Value } from "stackstep";
import { parse } from "yaml";

interface Declared {
  readonly type: string;
  readonly name?: string;
  readonly properties?: Properties;
  readonly options?: Properties;
}

const BINDING =
  /^(?:import\s+(?:\*\s*as\s+)?(\w+)\s+(?:from|=\s*require\()|(?:const|let|var)\s+(\w+)\s*=\s*require\()\s*["']@pulumi\/([\w-]+)["']/gm;

/** Pulumi YAML doubles the dollar in a text that would be a reference. */
const textOf = (written: string) => JSON.stringify(written.replaceAll("$$", "$"));

const keyOf = (key: string) =>
  key === "__proto__" ? `[${textOf(key)}]` : /^[a-z_]\w*$/i.test(key) ? key : textOf(key);

/** `sdk` gives the script's name for @pulumi/pulumi. */
function literal(value: Value, sdk: () => string, indent = ""): string {
  const inner = `${indent}    `;
  const lines = (items: string[]) =>
    items.length > 0 ? `\n${items.map((item) => `${inner}${item},\n`).join("")}${indent}` : "";
  if (Array.isArray(value)) return `[${lines(value.map((item) => literal(item, sdk, inner)))}]`;
  if (!isPlainObject(value)) return typeof value === "string" ? textOf(value) : String(value);
  const entries = Object.entries(value) as [string, Value][];
  const [key = "", argument = null] = entries[0] ?? [];
  // An import calls only the functions that make assets and archives.
  const [, first, rest] = /^fn::(\w)(\w*)$/.exec(key) ?? [];
  if (first) return `new ${sdk()}.asset.${first.toUpperCase()}${rest}(${literal(argument, sdk, indent)})`;
  return `{${lines(entries.map(([name, item]) => `${keyOf(name)}: ${literal(item, sdk, inner)}`))}}`;
}

/** `aws:s3/bucket:Bucket` is `s3.Bucket` of its package, and `kubernetes:networking.k8s.io/v1:Ingress` `networking.v1.Ingress`. */
function memberOf(module: string, name: string): string {
  const parts = module.split("/");
  if (parts.length > 1 && parts.at(-1)?.toLowerCase() === name.toLowerCase()) parts.pop();
  const path = [...parts.filter((part) => part && part !== "index"), name];
  return path.map((part) => part.replace(/\..*/s, "").replaceAll(/\W/g, "")).join(".");
}

/**
 * What to put at the end of `script`, with an import of each package that the script has no name for. `undefined` if
 * it needs a parent or a provider, whose variables only the script's author knows.
 */
export function importedCode(yaml: string, script: string): string | undefined {
  const resources = Object.entries<Declared>(parse(yaml).resources);
  if (resources.some(([, { type, options }]) => options?.parent || options?.provider || type.startsWith("pulumi:")))
    return undefined;
  const names = new Map(Array.from(script.matchAll(BINDING), ([, a, b, name]) => [name, a ?? b]));
  const isCommonJs = /\brequire\(\s*["']@pulumi\//.test(script) && !/^(import|export)\b/m.test(script);
  const statements: string[] = [];

  function nameFor(pkg: string): string {
    if (names.has(pkg)) return names.get(pkg) as string;
    let name = pkg.replaceAll(/\W|^(?=\d)/g, "_");
    while (new RegExp(`(?<![\\w@/.:-])${name}\\b`).test(script)) name += "Sdk";
    const from = JSON.stringify(`@pulumi/${pkg}`);
    statements.unshift(isCommonJs ? `const ${name} = require(${from});` : `import * as ${name} from ${from};`);
    names.set(pkg, name);
    return name;
  }

  for (const [key, declared] of resources) {
    const [pkg = "", module = "", member = ""] = declared.type.split(":");
    // The SDK brings its own version.
    const { version: _, ...options } = declared.options ?? {};
    const args = [
      declared.name ?? key,
      declared.properties ?? {},
      ...(Object.keys(options).length > 0 ? [options] : []),
    ];
    const written = args.map((arg) => literal(arg, () => nameFor("pulumi")));
    const made = `${nameFor(pkg)}.${memberOf(module, member)}`;
    statements.push(`new ${made}(${written.join(", ")});`);
  }
  return `${statements.join("\n")}\n`;
}
