// `Pulumi.<stack>.yaml`. This module imports the YAML parser, so load it only when it is needed.
import { Document, isCollection, isMap, isScalar, type Node, parseDocument, visit, type YAMLMap } from "yaml";
import { type ErrorCode, messageOf, StackstepError } from "../model/errors.ts";
import { contains, deepEqual, MAX_DEPTH, own, type Properties, setOwn, type Value } from "../model/values.ts";
import { hasSecrets } from "../secrets/crypter.ts";
import type { PassphraseKey } from "../secrets/passphrase.ts";
import { isSecure, openConfigValue, sealConfigValue } from "./config-secrets.ts";
import { checkSize, MAX_CONFIG_BYTES } from "./limits.ts";
import { decodeText, positionAt } from "./text.ts";

export interface StackConfigFile {
  readonly name: string;
  /** Holds no open secret. Given to `writeStackConfig`, it keeps comments and other fields. */
  readonly text: string;
  /** By full key. A secret is still `{ secure: <ciphertext> }`. */
  readonly values: Properties;
  readonly salt?: string | undefined;
  /** Absent for a passphrase, and for Pulumi Cloud's key. */
  readonly secretsProvider?: string | undefined;
  /** Whether `openStackConfig` needs a key. */
  readonly hasSecrets: boolean;
  readonly warnings: readonly string[];
}

/** A key with no namespace is the project's, and `aws:config:region` is an old spelling of `aws:region`. */
export const fullConfigKey = (key: string, project: string): string =>
  key.includes(":") ? key.replace(/^([^:]+):config:(?=[^:]+$)/, "$1:") : `${project}:${key}`;

const keyText = (key: unknown) => String(isScalar(key) ? (key.source ?? key.value) : key);

export function readStackConfig(
  input: string | Uint8Array,
  project: string,
  name = "The stack's file",
): StackConfigFile {
  checkSize(input.length, name, MAX_CONFIG_BYTES);
  const text = decodeText(input, name).replace(/\r\n?/g, "\n");
  const refuse = (offset: number | undefined, cause: string, code: ErrorCode = "invalid-file"): never => {
    const start = positionAt(text, offset ?? 0);
    throw new StackstepError(code, `${name}:${start.line}:${start.column}: ${cause}`, {
      range: { file: name, start, end: start },
    });
  };
  const at = (node: unknown) => (node as Node | undefined)?.range?.[0];
  const tooDeep = `values nest deeper than ${MAX_DEPTH} levels`;
  const document = parseDocument(text, { prettyErrors: false, merge: true });
  for (const { code, pos, message } of document.errors) {
    if (code === "RESOURCE_EXHAUSTION") refuse(pos[0], tooDeep, "limit-exceeded");
    refuse(pos[0], message);
  }
  const root = document.contents;
  if (root && !isMap(root)) refuse(at(root), "a map with the field `config` is expected");
  if (document.has("runtime")) refuse(0, "this is a project's Pulumi.yaml, and not a stack's Pulumi.<stack>.yaml");
  const config = document.get("config", true);
  if (config && !isMap(config) && !(isScalar(config) && config.value === null)) {
    refuse(at(config), "`config` must be a map of keys to values");
  }

  const values: Record<string, Value> = {};
  for (const pair of isMap(config) ? config.items : []) {
    const key = fullConfigKey(keyText(pair.key), project);
    if (!/^[^:]+:[^:]+$/.test(key)) refuse(at(pair.key), `the key ${key} is not of the form <namespace>:<name>`);
    if (Object.hasOwn(values, key)) refuse(at(pair.key), `${key} is given twice`);
    const node = pair.value as Node | null;
    visit(node, (_, child, path) => {
      if (path.length > MAX_DEPTH && path.filter(isCollection).length > MAX_DEPTH)
        refuse(at(child), tooDeep, "limit-exceeded");
    });
    let value: Value;
    try {
      value = JSON.parse(JSON.stringify(node?.toJS(document) ?? ""));
    } catch (error) {
      return refuse(at(node), `${key}: ${messageOf(error).split("\n")[0]}`);
    }
    // `1.10` and `007` mean the text that was typed, as they do to Pulumi.
    const retyped = isScalar(node) && typeof node.value === "number" && String(value) !== node.source;
    setOwn(values, key, retyped ? (node.source as string) : value);
  }

  const field = (key: string) => {
    const value = document.get(key) ?? "";
    return typeof value === "string" ? value || undefined : refuse(at(document.get(key, true)), `${key} must be text`);
  };
  const warnings = document.has("environment") ? [`${name} imports ESC environments, whose values are not read.`] : [];
  const [salt, secretsProvider] = [field("encryptionsalt"), field("secretsprovider")];
  return { name, text, values, salt, secretsProvider, hasSecrets: contains(values, isSecure), warnings };
}

/** The config with its secrets open. `unlock` is called, with the file's salt, only if there are secrets. */
export async function openStackConfig(
  file: StackConfigFile,
  unlock: (salt: string) => Promise<Pick<PassphraseKey, "crypter">>,
): Promise<Properties> {
  if (!file.hasSecrets) return file.values;
  if (!file.salt) {
    throw new StackstepError(
      "unsupported",
      `The secrets in ${file.name} are under a cloud or service key, which Stackstep cannot use. ` +
        "Run `pulumi stack change-secrets-provider passphrase`, or set them again from `pulumi config --show-secrets`.",
    );
  }
  const { crypter } = await unlock(file.salt);
  const config: Record<string, Value> = {};
  for (const [key, value] of Object.entries(file.values)) {
    config[key] = await openConfigValue(value, crypter).catch((error) => {
      throw new StackstepError("invalid-file", `${file.name}: ${key}: ${messageOf(error)}`);
    });
  }
  return config;
}

export interface StackConfigOptions {
  readonly project: string;
  /** Needed if the config has secrets. */
  readonly key?: Pick<PassphraseKey, "salt" | "crypter"> | undefined;
  /** The `text` of the file that was read. All of it stays, but for the values that changed. */
  readonly original?: string | undefined;
}

export async function writeStackConfig(
  config: Properties,
  { project, key, original }: StackConfigOptions,
): Promise<string> {
  if (!key && hasSecrets(config))
    throw new StackstepError("passphrase-required", "Writing a secret needs a passphrase");
  const before = readStackConfig(original ?? "", project);
  const document: Document = original?.trim() ? parseDocument(original, { merge: true }) : new Document({});
  if (!isMap(document.contents)) document.contents = document.createNode({});
  const sameKey = key !== undefined && key.salt === before.salt;
  let changed = key !== undefined && !sameKey;
  if (key && !sameKey) {
    document.delete("secretsprovider");
    document.delete("encryptedkey");
    document.set("encryptionsalt", key.salt);
  }
  if (!isMap(document.get("config"))) document.set("config", document.createNode({}));
  const map = document.get("config") as YAMLMap;
  const spelled = new Map(map.items.map((pair) => [fullConfigKey(keyText(pair.key), project), pair]));
  map.items = [...spelled].flatMap(([name, pair]) => (Object.hasOwn(config, name) ? [pair] : []));
  changed ||= map.items.length < spelled.size;
  for (const [name, value] of Object.entries(config)) {
    const old = own(before.values, name);
    const opened = old !== undefined && sameKey ? await openConfigValue(old, key.crypter).catch(() => undefined) : old;
    if (deepEqual(opened, value)) continue;
    changed = true;
    const node = document.createNode(key ? await sealConfigValue(value, key.crypter) : value, {
      aliasDuplicateObjects: false,
    });
    const pair = spelled.get(name);
    if (pair) pair.value = node;
    else map.items.push(document.createPair(name, node));
  }
  if (!changed && original) return original;
  // Pulumi's parser reads `yes` and `on` as booleans, so strings are quoted by YAML 1.1's rules as well.
  visit(map, {
    Scalar(_, node) {
      if (!node.range && typeof node.value === "string" && /^(y|n|yes|no|on|off|[\d.+-][\d_:.-]*)$/i.test(node.value)) {
        node.type = "QUOTE_DOUBLE";
      }
    },
  });
  return document.toString({ lineWidth: 0 });
}
