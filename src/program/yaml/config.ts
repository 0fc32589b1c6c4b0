// Gives each config declaration its value: the stack's, the default, or a placeholder.
import { parseJson } from "../../model/json.ts";
import { isExact, roundsNumbers, TOO_MANY_DIGITS } from "../../model/numbers.ts";
import { formatPath } from "../../model/paths.ts";
import {
  containsSecret,
  isArray,
  isPlainObject,
  isSecret,
  isUnknown,
  own,
  type Properties,
  reveal,
  secret,
  type Value,
} from "../../model/values.ts";
import type { TypeShape } from "../../ports/packages.ts";
import type { ConfigDeclaration } from "./config-declarations.ts";
import { constant, type Evaluated } from "./frame.ts";
import { ANY } from "./shapes.ts";
import { fillIn } from "./stand-ins.ts";
import { configType, nameOfType } from "./types.ts";
import type { Usage } from "./usage.ts";

export const PLACEHOLDER_PREFIX = "placeholder-";

export interface StackConfig {
  /** By full key. */
  readonly values: Properties;
  /** The names of the project: the stack's first, then the program's own. */
  readonly projects: readonly string[];
  readonly prompts: ReadonlyMap<string, ConfigDeclaration>;
  readonly placeholders: boolean;
}

export function lookUp({ values, projects }: StackConfig, key: string): Value | undefined {
  const project = projects.find((name) => key.startsWith(`${name}:`));
  const name = project ? key.slice(project.length + 1) : key;
  if (!project && key.includes(":")) return own(values, key);
  return [...projects.map((prefix) => `${prefix}:${name}`), name]
    .map((k) => own(values, k))
    .find((v) => v !== undefined);
}

/** A stack keeps most of its config as text. `undefined` if the value is not of the type. */
function coerce(value: Value, type: TypeShape): Value | undefined {
  if (type.kind === "any" || isUnknown(value)) return value;
  if (isSecret(value)) {
    const inner = coerce(value.value, type);
    return inner === undefined ? undefined : secret(inner);
  }
  const text = typeof value === "string" ? value.trim() : undefined;
  switch (type.kind) {
    case "string":
      return typeof value === "object" ? undefined : String(value);
    case "boolean":
      if (text === undefined) return typeof value === "boolean" ? value : undefined;
      return /^(1|t|true)$/i.test(text) ? true : /^(0|f|false)$/i.test(text) ? false : undefined;
    case "integer":
    case "number": {
      const number = text ? Number(text) : value;
      return (type.kind === "integer" ? Number.isInteger : Number.isFinite)(number) ? number : undefined;
    }
    case "array": {
      const list = text === undefined ? value : parseJson(text);
      const items = isArray(list) ? list.map((item) => coerce(item, type.element)) : [undefined];
      return items.includes(undefined) ? undefined : (items as Value[]);
    }
    default: {
      const map = text === undefined ? value : parseJson(text);
      return isPlainObject(map) ? map : undefined;
    }
  }
}

/** Whether `coerce` would round a number that is written as text. */
function wouldRound(value: Value, type: TypeShape): boolean {
  if (isSecret(value)) return wouldRound(value.value, type);
  if (isArray(value)) return type.kind === "array" && value.some((item) => wouldRound(item, type.element));
  if (typeof value !== "string" || isUnknown(value)) return false;
  if (type.kind === "integer" || type.kind === "number")
    return Number.isFinite(Number(value)) && !isExact(value.trim());
  const parsed = type.kind === "array" || type.kind === "map" ? parseJson(value) : undefined;
  return typeof parsed === "object" && (roundsNumbers(value) || wouldRound(parsed, type));
}

/** With no declared type, text is read as its default or its use suggests or, as Pulumi does, by its look. */
function guessType(declaration: ConfigDeclaration, usage: Usage, value: Value): TypeShape {
  const declared = configType(declaration);
  if (declared.kind !== "any") return declared;
  if (usage.kind === "list" || isArray(declaration.default)) return { kind: "array", element: ANY };
  if (usage.kind === "object" || declaration.default !== undefined) return { kind: "map", element: ANY };
  if (usage.kind) return usage.kind === "number" || usage.kind === "boolean" ? { kind: usage.kind } : ANY;
  const text = reveal(value);
  if (text === "true" || text === "false") return { kind: "boolean" };
  return typeof text === "string" && /^(0|-?[1-9]\d{0,14})$/.test(text) ? { kind: "integer" } : ANY;
}

/** The value as the declaration wants it, or `undefined` after reporting why it cannot be. */
export function conform(declaration: ConfigDeclaration, value: Value, usage: Usage, what: string): Value | undefined {
  const { type, problems, at } = declaration;
  const wanted = type ?? guessType(declaration, usage, value);
  if (wouldRound(value, wanted)) {
    problems.error(at, `${what} has ${TOO_MANY_DIGITS}: make it a string`, "invalid-argument");
    return undefined;
  }
  const conformed = type ? coerce(value, type) : (coerce(value, wanted) ?? value);
  if (conformed === undefined) {
    problems.error(at, `${what} is not of the type ${nameOfType(type ?? ANY)}`, "invalid-argument");
    return undefined;
  }
  return declaration.secret ? secret(conformed) : conformed;
}

/** `undefined` if it has a default that is computed, or after reporting a problem. */
export function resolveConfig(
  declaration: ConfigDeclaration,
  usage: Usage,
  config: StackConfig,
): Evaluated | undefined {
  const { key, problems, at } = declaration;
  const fullKey = key.includes(":") ? key : `${config.projects[0]}:${key}`;
  const resolved = (given: Value, what: string, simulated?: boolean) => {
    const value = conform(declaration, given, usage, `${what} \`${fullKey}\``);
    return value === undefined ? undefined : { ...constant(value), simulated };
  };
  const set = lookUp(config, key);
  if (set !== undefined && declaration.secret === false && containsSecret(set)) {
    problems.error(at, `\`${key}\` is declared with \`secret: false\`, but the stack's value is a secret`);
  }
  if (set !== undefined) return resolved(set, "The stack's value for");
  if (declaration.default !== undefined) return resolved(declaration.default, "The default of");
  if (declaration.computed) return undefined;
  if (!config.placeholders) {
    problems.error(
      at,
      `The config \`${fullKey}\` is missing: set it on the stack, or give it a default`,
      "missing-config",
    );
    return undefined;
  }
  problems.warn(at, `The config \`${fullKey}\` is missing, so a placeholder stands in for it`, "missing-config");
  const prompt = config.prompts.get(key);
  const suggested = prompt?.default === undefined ? undefined : coerce(prompt.default, declaration.type ?? ANY);
  const value = fillIn(
    suggested,
    usage,
    (path, shape) => {
      if (shape !== "string") return shape === "number" ? 1 : {};
      return `${PLACEHOLDER_PREFIX}${key}-${formatPath(path)}`.replace(/[^a-z\d]+/gi, "-").replace(/-$/, "");
    },
    [],
  );
  return resolved(prompt?.secret ? secret(value) : value, "The placeholder for", true);
}
