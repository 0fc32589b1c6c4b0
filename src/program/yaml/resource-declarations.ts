// Reads the entries of `resources`.
import { messageOf } from "../../model/errors.ts";
import { parsePath } from "../../model/paths.ts";
import { isProviderType } from "../../model/urn.ts";
import type { TypeShape } from "../../ports/packages.ts";
import {
  type Expression,
  emptyMap,
  literal,
  type Placement,
  type Reading,
  readExpression,
  readOptional,
  readPlacement,
} from "./expressions.ts";
import { readFields, readFlag, readText } from "./fields.ts";
import type { Problems, Span } from "./problems.ts";
import { ANY, ANY_RESOURCE, BOOLEAN, listOf, mapOf, STRING } from "./shapes.ts";
import { type Entry, entriesOf, type Node, spanOf } from "./syntax.ts";
import { readToken, type Token } from "./tokens.ts";
import { ALIAS_FIELDS, GET_FIELDS, OPTIONS, RESOURCE_FIELDS, TIMEOUT_FIELDS } from "./vocabulary.ts";

/** The options whose values are expressions. */
export const OPTION_TYPES = {
  parent: ANY_RESOURCE,
  provider: ANY_RESOURCE,
  dependsOn: listOf(ANY_RESOURCE),
  aliases: listOf(ANY),
  customTimeouts: mapOf(STRING),
  deleteBeforeReplace: BOOLEAN,
  deletedWith: ANY_RESOURCE,
  envVarMappings: mapOf(STRING),
  import: STRING,
  protect: BOOLEAN,
  providers: { kind: "union", options: [listOf(ANY_RESOURCE), mapOf(ANY_RESOURCE)] } satisfies TypeShape,
  replaceWith: listOf(ANY_RESOURCE),
  replacementTrigger: ANY,
  retainOnDelete: BOOLEAN,
};
const COMPUTED_OPTIONS = Object.keys(OPTION_TYPES) as (keyof typeof OPTION_TYPES)[];
export const PATH_OPTIONS = ["additionalSecretOutputs", "hideDiffs", "ignoreChanges", "replaceOnChanges"] as const;

export type ResourceOptions = Placement & { readonly [K in (typeof COMPUTED_OPTIONS)[number]]?: Expression } & {
  readonly [K in (typeof PATH_OPTIONS)[number]]?: readonly string[];
};

export interface ResourceDeclaration {
  readonly kind: "resource";
  /** What the program calls it. */
  readonly name: string;
  readonly at: Span;
  readonly whole: Span;
  /** The name in its URN. */
  readonly logicalName: string;
  /** Absent only in a program with errors. */
  readonly type: Token | undefined;
  /** Its inputs or, for a read, the state to look it up by. */
  readonly properties: Expression;
  /** The ID of the object that it reads. */
  readonly id: Expression | undefined;
  readonly defaultProvider: boolean;
  readonly options: ResourceOptions;
}

export function readResource(entry: Entry, reading: Reading): ResourceDeclaration {
  const { problems } = reading;
  const { key, value } = entry;
  const fields = readFields(value, RESOURCE_FIELDS, "a resource", problems, ({ key: stray }, message) => {
    const misplaced = Object.hasOwn(OPTIONS, stray.text);
    // Pulumi passes over these two, which CloudFormation has.
    const severity = /^(condition|metadata)$/i.test(stray.text) ? "warn" : "error";
    problems[severity](stray, misplaced ? `\`${stray.text}\` belongs under \`options\`` : message);
  });
  if (!fields.type) problems.error(key, `The resource \`${key.text}\` has no \`type\``);
  const type = readToken(fields.type, "type", problems);
  const isProvider = !type || isProviderType(type.text);
  const defaultProvider = !!readFlag(fields.defaultProvider, "`defaultProvider`", problems) && isProvider;
  if (fields.defaultProvider && !isProvider) {
    problems.error(fields.defaultProvider, "Only a provider (`pulumi:providers:<package>`) can be a `defaultProvider`");
  }
  const get = readFields(fields.get, GET_FIELDS, "`get`", problems, "warn");
  if (fields.get && !get.id) problems.error(fields.get, "`get` needs an `id`");
  if (get.id && fields.properties && (fields.properties.kind !== "map" || fields.properties.entries.length > 0)) {
    problems.error(key, `\`${key.text}\` has both \`get\` and \`properties\`: a resource is either read or managed`);
  }
  return {
    kind: "resource",
    name: key.text,
    at: key,
    whole: spanOf(entry),
    logicalName: readText(fields.name, "`name`", problems) || key.text,
    type,
    properties: readOptional(get.id ? get.state : fields.properties, reading) ?? emptyMap(key),
    id: get.id && readId(get.id, reading),
    defaultProvider,
    options: fields.options ? readOptions(fields.options, isProvider, reading) : {},
  };
}

function readOptions(node: Node, isProvider: boolean, reading: Reading): ResourceOptions {
  const { problems } = reading;
  const fields = readFields(node, OPTIONS, "a resource's options", problems);
  const options: { -readonly [K in keyof ResourceOptions]: ResourceOptions[K] } = readPlacement(fields, reading);
  for (const name of COMPUTED_OPTIONS) if (fields[name]) options[name] ??= readExpression(fields[name], reading);
  for (const name of PATH_OPTIONS) if (fields[name]) options[name] = readPaths(fields[name], name, problems);
  if (fields.import) options.import = readId(fields.import, reading);
  if (fields.envVarMappings && !isProvider) {
    problems.warn(fields.envVarMappings, "`envVarMappings` has no effect but on a provider", "unsupported");
    delete options.envVarMappings;
  }
  if (options.customTimeouts?.kind === "map") {
    readFields(fields.customTimeouts, TIMEOUT_FIELDS, "`customTimeouts`", problems, "warn");
  }
  for (const alias of fields.aliases?.kind === "list" ? fields.aliases.items : []) {
    if (!entriesOf(alias).some(({ key }) => key.text.startsWith("fn::")) && alias.kind === "map") {
      readFields(alias, ALIAS_FIELDS, "an alias", problems);
    }
  }
  return options;
}

/** An ID that looks like a number is taken as it is written, with its leading zeros and all of its digits. */
const readId = (node: Node, reading: Reading): Expression =>
  node.kind === "scalar" && typeof node.value === "number" ? literal(node.text, node) : readExpression(node, reading);

function readPaths(node: Node, option: string, problems: Problems): string[] {
  if (node.kind !== "list") {
    problems.error(node, `\`${option}\` must be a list of property paths`);
    return [];
  }
  return node.items.map((item) => {
    const path = readText(item, `An item of \`${option}\``, problems) ?? "";
    try {
      parsePath(path);
    } catch (error) {
      problems.error(item, messageOf(error));
    }
    return path;
  });
}

export function expressionsOf({ properties, id, options }: ResourceDeclaration): (Expression | undefined)[] {
  return [properties, id, ...COMPUTED_OPTIONS.map((name) => options[name])];
}
