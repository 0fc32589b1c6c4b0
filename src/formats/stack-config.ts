// `Pulumi.<stack>.yaml`. This module imports the YAML parser, so load it only when it is needed.
import { type Document, isMap, YAMLMap } from "yaml";
import { messageOf, StackstepError } from "../model/errors.ts";
import { contains, deepEqual, isObject, own, type Properties, setOwn, type Value } from "../model/values.ts";
import { hasSecrets } from "../secrets/crypter.ts";
import type { PassphraseKey } from "../secrets/passphrase.ts";
import { isSecure, openConfigValue, sealConfigValue } from "./config-secrets.ts";
import { checkSize, MAX_CONFIG_BYTES } from "./limits.ts";
import { decodeText } from "./text.ts";
import { editedMap, nodeOf, writeTree } from "./yaml-edits.ts";
import { readTree } from "./yaml-tree.ts";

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
const fullConfigKey = (key: string, project: string): string =>
  key.includes(":") ? key.replace(/^([^:]+):config:(?=[^:]+$)/, "$1:") : `${project}:${key}`;

export const readStackConfig = (input: string | Uint8Array, project: string, name?: string): StackConfigFile =>
  parseStackConfig(input, project, name).file;

function parseStackConfig(input: string | Uint8Array, project: string, name = "The stack's file") {
  checkSize(input.length, name, MAX_CONFIG_BYTES);
  const text = decodeText(input, name).replace(/\r\n?/g, "\n");
  const tree = readTree(text, name);
  const { document, refuse } = tree;
  const root = document.contents;
  const sections = root ? tree.valueOf(root) : null;
  if (root && !isMap(root)) refuse(root, "a map with the field `config` is expected");
  const section = (key: string) => (isObject(sections) ? own(sections, key) : undefined);
  if (section("runtime")) refuse(root, "this is a project's Pulumi.yaml, and not a stack's Pulumi.<stack>.yaml");
  const config = tree.entriesOf(root).get("config")?.value;
  if (!isObject(section("config") ?? {})) refuse(config, "`config` must be a map of keys to values");

  const values: Record<string, Value> = {};
  const empty: string[] = [];
  for (const [written, pair] of tree.entriesOf(config)) {
    const key = fullConfigKey(written, project);
    if (!/^[^:]+:[^:]+$/.test(key)) refuse(pair.key, `the key ${key} is not of the form <namespace>:<name>`);
    if (Object.hasOwn(values, key)) refuse(pair.key, `${key} is given twice`);
    const value = tree.valueOf(pair.value);
    if (value === null) empty.push(key);
    setOwn(values, key, value ?? "");
  }

  const field = (key: string) => {
    const value = section(key) ?? "";
    return typeof value === "string" ? value || undefined : refuse(document.get(key, true), `${key} must be text`);
  };
  const warnings = section("environment") ? [`${name} imports ESC environments, whose values are not read.`] : [];
  if (empty.length > 0) warnings.push(`${name} gives no value for ${empty.join(", ")}, which is read as empty text.`);
  warnings.push(...tree.warnings);
  const [salt, secretsProvider] = [field("encryptionsalt"), field("secretsprovider")];
  const file = { name, text, values, salt, secretsProvider, hasSecrets: contains(values, isSecure), warnings };
  return { file, tree, config };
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
  const { file: before, tree, config: node } = parseStackConfig(original ?? "", project);
  const sameKey = key !== undefined && key.salt === before.salt;
  const old: Record<string, Value> = { ...before.values };
  if (sameKey) {
    for (const [name, value] of Object.entries(old)) {
      old[name] = await openConfigValue(value, key.crypter).catch(() => value);
    }
  }
  if (original && (sameKey || !key) && deepEqual(old, config)) return original;

  const document: Document = tree.document;
  if (!isMap(document.contents)) document.contents = new YAMLMap();
  if (key && !sameKey) {
    document.delete("secretsprovider");
    document.delete("encryptedkey");
    document.set("encryptionsalt", nodeOf(key.salt));
  }
  const written = (key ? await sealConfigValue(config, key.crypter) : config) as Properties;
  const change = { old, next: config, written };
  document.set(
    "config",
    editedMap(tree, node, change, (name) => fullConfigKey(name, project)),
  );
  return writeTree(tree);
}
