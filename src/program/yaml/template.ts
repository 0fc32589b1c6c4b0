// A file's declarations: the program itself, and the components that it defines.
import { decodeText } from "../../formats/text.ts";
import { messageOf, StackstepError } from "../../model/errors.ts";
import { type ConfigDeclaration, readConfig } from "./config-declarations.ts";
import { type Expression, type Reading, readExpression } from "./expressions.ts";
import { readEntries, readFields, spelling } from "./fields.ts";
import { MAX_PROGRAM_LENGTH } from "./limits.ts";
import { ignoreProblems, nearest, type Problems, type Report, type Span } from "./problems.ts";
import { parseCached } from "./reparse.ts";
import { type ResourceDeclaration, readResource } from "./resource-declarations.ts";
import { entryOf, fieldOf, isNothing, type Node, textOf } from "./syntax.ts";
import { COMPONENT_FIELDS, OTHER_SECTIONS, SECTIONS } from "./vocabulary.ts";

export interface VariableDeclaration {
  readonly kind: "variable";
  readonly name: string;
  readonly at: Span;
  readonly value: Expression;
}
export type Declaration = ConfigDeclaration | VariableDeclaration | ResourceDeclaration;

/** A program or a component. */
export interface Body {
  readonly problems: Problems;
  readonly description?: string | undefined;
  readonly config: readonly ConfigDeclaration[];
  readonly variables: readonly VariableDeclaration[];
  readonly resources: readonly ResourceDeclaration[];
  readonly outputs: readonly VariableDeclaration[];
}

export interface Template extends Body {
  readonly root: Node;
  readonly name: string | undefined;
  readonly components: ReadonlyMap<string, Body>;
  /** The config that a project template asks for when it is first used. */
  readonly prompts: readonly ConfigDeclaration[];
}

/** Whether to pass over the resource of this name. */
type Omits = (name: string) => boolean;

export function programText(input: string | Uint8Array, name = "The program"): string {
  // No encoding takes more than four bytes for a character, so a larger input need not be decoded.
  const text = input.length > 4 * MAX_PROGRAM_LENGTH ? input : decodeText(input, name);
  if (typeof text !== "string" || text.length > MAX_PROGRAM_LENGTH) {
    throw new StackstepError("limit-exceeded", `${name} is longer than the limit of ${MAX_PROGRAM_LENGTH} characters`);
  }
  return text.replace(/\r(?!\n)/g, "\n");
}

/** `undefined` if the file is not YAML that can be read. */
export function loadTemplate(
  input: string | Uint8Array,
  file: string | undefined,
  report: Report,
  omits?: Omits,
): Template | undefined {
  let text: string;
  try {
    text = programText(input, file);
  } catch (error) {
    if (!(error instanceof StackstepError)) throw error;
    report.file("", file).error({ start: 0, end: 0 }, messageOf(error), error.code);
    return undefined;
  }
  const problems = report.file(text, file);
  const { root, faults } = parseCached(text);
  for (const fault of faults) problems.error(fault, fault.message, fault.code);
  return faults.length > 0 ? undefined : readTemplate(root, { text, problems }, omits);
}

const TOP_LEVEL: Record<string, string> = { ...SECTIONS, ...Object.fromEntries(OTHER_SECTIONS.map((s) => [s, ""])) };

/** A program that loses its `resources` to a typo would plan to delete them all, so such typos are errors. */
function checkSections(root: Node, problems: Problems): void {
  if (root.kind !== "map") {
    const found = isNothing(root) ? "The program is empty" : "This is not a Pulumi YAML program";
    problems.error(root, `${found}: it must be a map with sections such as \`resources\``);
    return;
  }
  const entries = readEntries(root, "The program", problems);
  const unknown = entries.filter((entry) => !spelling(entry, TOP_LEVEL, problems));
  const isProgram = [...Object.keys(SECTIONS), "configuration", "pulumi"].some((section) => entryOf(root, section));
  if (!isProgram && entries[0] && !unknown.some(({ key }) => nearest(key.text, Object.keys(SECTIONS)))) {
    problems.error(entries[0].key, "This is not a Pulumi YAML program: it has no section such as `resources`");
    return;
  }
  for (const { key, value } of unknown) {
    const near = nearest(key.text, Object.keys(SECTIONS));
    const isResource = textOf(fieldOf(value, "type"))?.includes(":");
    const hint = isResource ? ": indent it under `resources`" : near ? `: did you mean \`${near}\`?` : "";
    const severity = isResource || (near && !entryOf(root, near)) ? "error" : "warn";
    problems[severity](key, `\`${key.text}\` is not a section of a program${hint}`);
  }
}

function readTemplate(root: Node, reading: Reading, omits?: Omits): Template {
  const { problems } = reading;
  checkSections(root, problems);
  // In a project file, text there is the older spelling of `stackConfigDir`.
  const namesFolder = entryOf(root, "runtime") && textOf(fieldOf(root, "config")) !== undefined;
  const config = readConfig(
    namesFolder ? undefined : fieldOf(root, "config"),
    "`config`",
    problems,
    entryOf(root, "runtime") ? undefined : reading,
  );
  const older = entryOf(root, "configuration");
  if (older) problems.warn(older.key, "`configuration` is deprecated: use `config`");
  const components = readEntries(fieldOf(root, "components"), "`components`", problems).map(({ key, value }) => {
    readFields(value, { ...COMPONENT_FIELDS, name: "", pulumi: "" }, "a component", problems, "warn");
    const inputs = readConfig(fieldOf(value, "inputs"), "`inputs`", problems, reading);
    return [key.text, readBody(value, inputs, reading)] as const;
  });
  return {
    ...readBody(
      root,
      mergeConfig(config, readConfig(older?.value, "`configuration`", problems, reading)),
      reading,
      omits,
    ),
    root,
    name: textOf(fieldOf(root, "name")),
    components: new Map(components),
    prompts: readConfig(fieldOf(fieldOf(root, "template"), "config"), "", ignoreProblems()),
  };
}

/** Where both declare a name, the first counts, but it is secret if either says so. */
export function mergeConfig(
  first: readonly ConfigDeclaration[],
  second: readonly ConfigDeclaration[],
): ConfigDeclaration[] {
  const names = new Set(first.map(({ name }) => name));
  const secrets = new Set(second.flatMap(({ name, secret }) => (secret ? name : [])));
  const marked = first.map((each) => (secrets.has(each.name) ? { ...each, secret: true } : each));
  return [...marked, ...second.filter(({ name }) => !names.has(name))];
}

function readBody(node: Node, config: readonly ConfigDeclaration[], reading: Reading, omits?: Omits): Body {
  const { problems } = reading;
  const section = (name: string, duplicates?: "warn") =>
    readEntries(fieldOf(node, name), `\`${name}\``, problems, duplicates);
  const values = (name: string, duplicates?: "warn") =>
    section(name, duplicates).map(
      ({ key, value }) =>
        ({ kind: "variable", name: key.text, at: key, value: readExpression(value, reading) }) as const,
    );
  return {
    problems,
    description: textOf(fieldOf(node, "description")),
    config,
    variables: values("variables"),
    resources: section("resources").flatMap((entry) => (omits?.(entry.key.text) ? [] : readResource(entry, reading))),
    outputs: values("outputs", "warn"),
  };
}

/** Empty if the input is not text, or is too long. */
export function readableText(input: string | Uint8Array): string {
  try {
    return programText(input);
  } catch (error) {
    if (error instanceof StackstepError) return "";
    throw error;
  }
}

/** Whatever can be read of a program, for callers that have no use for its problems. */
export function peekTemplate(input: string | Uint8Array, omits?: Omits): Template {
  const text = readableText(input);
  return readTemplate(parseCached(text).root, { text, problems: ignoreProblems() }, omits);
}
