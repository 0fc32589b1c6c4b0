// Takes the secrets that a program spells out from its text, before it is shared.
import { StackstepError } from "../../model/errors.ts";
import { readInterpolation } from "./interpolation.ts";
import { Report } from "./problems.ts";
import { entriesOf, fieldOf, itemsOf, type Node, parseSyntax, type ScalarNode, textOf } from "./syntax.ts";
import { programText } from "./template.ts";

export const SECRET_PLACEHOLDER = "secret-placeholder";

/** A schema may mark these secret, and no schema is at hand. */
const SECRET_NAME =
  /(password|passphrase|secret|token|(secret|private|api|access)[_-]?key|secretString|connectionString)$/i;

/** Whether a key or a variable of this name is taken to hold a secret. */
export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);

const isMarkedSecret = (declaration: Node) => textOf(fieldOf(declaration, "secret"))?.toLowerCase() === "true";

/** The values that are secret by their place, and the declarations that a reference from one may lead to. */
function findSecrets(root: Node): { secrets: Node[]; declared: Map<string, Node[]> } {
  const secrets: Node[] = [];
  const declared = new Map<string, Node[]>();
  const secretNames = new Set<string>();
  const declare = (name: string, nodes: Node[]) => declared.set(name, [...(declared.get(name) ?? []), ...nodes]);
  const components = entriesOf(fieldOf(root, "components")).map(({ value }) => value);
  for (const { key: section, value: map } of [root, fieldOf(root, "template"), ...components].flatMap(entriesOf)) {
    const isConfig = /^(config|configuration|inputs)$/i.test(section.text);
    for (const { key, value } of isConfig || /^variables$/i.test(section.text) ? entriesOf(map) : []) {
      const defaults = entriesOf(value).filter((field) => /^(default|value)$/i.test(field.key.text));
      const given = isConfig && value.kind === "map" ? defaults.map((field) => field.value) : [value];
      declare(key.text.replace(/.*:/, ""), given);
      if (isConfig && isMarkedSecret(value) && /^inputs$/i.test(section.text)) secretNames.add(key.text);
      if (isConfig && (isMarkedSecret(value) || isSecretName(key.text))) secrets.push(...given);
    }
  }
  const search = (node: Node): void => {
    for (const item of itemsOf(node)) search(item);
    for (const name of itemsOf(fieldOf(fieldOf(node, "options"), "additionalSecretOutputs"))) {
      const property = fieldOf(fieldOf(node, "properties"), textOf(name) ?? "");
      if (property) secrets.push(property);
    }
    for (const { key, value } of entriesOf(node)) {
      const isNamed = secretNames.has(key.text) || isSecretName(key.text);
      const isText = value.kind === "scalar" || entriesOf(value).some((entry) => /^fn::/i.test(entry.key.text));
      if (/^fn::secret$/i.test(key.text) || (isNamed && isText)) secrets.push(value);
      search(value);
    }
  };
  search(root);
  return { secrets, declared };
}

/**
 * Throws if the program does not parse, since its secrets cannot then be found. Comments are left as they are.
 * `placeholderFor` chooses what stands for each secret, where they should not all look alike.
 */
export function hideSecrets(
  yaml: string,
  placeholderFor = (secret: string | number): string | number => (typeof secret === "number" ? 0 : SECRET_PLACEHOLDER),
): { yaml: string; hidden: number } {
  const text = programText(yaml);
  const problems = new Report().file(text);
  const { root, faults } = parseSyntax(text);
  if (faults[0]) {
    const message = `Secrets cannot be found in a program that does not parse. ${faults[0].message}`;
    throw new StackstepError("invalid-program", message, { range: problems.range(faults[0]) });
  }
  const { secrets, declared } = findSecrets(root);
  const replacements = new Map<ScalarNode, string>();
  // A Set's iterator also visits what is added while it runs.
  const pending = new Set(secrets);
  for (const node of pending) {
    for (const item of itemsOf(node)) pending.add(item);
    const isInvoke = textOf(fieldOf(node, "function"))?.includes(":");
    for (const { key, value } of entriesOf(node)) {
      // A file's path, and which function is called, are not the secret.
      const isPath = /^fn::(readFile|file\w+)$/i.test(key.text);
      if (!isPath && !(isInvoke && /^(function|return|options)$/.test(key.text))) pending.add(value);
    }
    if (node.kind !== "scalar") continue;
    if (typeof node.value === "number" && node.value !== 0)
      replacements.set(node, JSON.stringify(placeholderFor(node.value)));
    if (typeof node.value !== "string" || node.value === "") continue;
    const parts = readInterpolation(node, text, problems);
    const pieces = parts.map((part) => {
      if (typeof part === "string") return placeholderFor(part);
      const sources = declared.get(part.name.replace(/.*:/, ""));
      for (const source of sources ?? []) pending.add(source);
      const written = text.slice(part.start, part.end);
      // What looks like a reference to nothing may be part of a password.
      const isBound = sources || part.name === "pulumi" || part.name.includes(":") || part.path.length > 0;
      return isBound && /^\$\{[^}]*\}$/.test(written) ? written : placeholderFor(written);
    });
    if (pieces.join("") !== node.value) replacements.set(node, JSON.stringify(pieces.join("")));
  }
  let result = "";
  let at = 0;
  for (const [{ start, end }, replacement] of [...replacements].sort(([a], [b]) => a.start - b.start)) {
    result += text.slice(at, start) + replacement;
    at = end;
  }
  return { yaml: result + text.slice(at), hidden: replacements.size };
}
