// A resource's options as the monitor takes them, with those that its schema adds.
import { cached } from "../../model/cached.ts";
import type { Alias, Registration, TimeoutOptions } from "../../model/goal.ts";
import { formatPath, type PropertyPath } from "../../model/paths.ts";
import { isUrn } from "../../model/urn.ts";
import { isArray, isPlainObject, isResourceReference, type Value } from "../../model/values.ts";
import type { MemberShape, PropertyShapes } from "../../ports/packages.ts";
import { kindOfValue } from "./access.ts";
import type { Member } from "./catalog.ts";
import { PLACEHOLDER_PREFIX } from "./config.ts";
import { evaluate } from "./evaluate.ts";
import type { Expression } from "./expressions.ts";
import { checkSize, type Frame, fail } from "./frame.ts";
import { resourcesIn } from "./placement.ts";
import type { ResourceOptions } from "./resource-declarations.ts";
import { ALIAS_FIELDS } from "./vocabulary.ts";

type Options = { -readonly [K in keyof Registration]?: Registration[K] };

/** Options are stored in the clear and decide the plan, so they can be neither secret nor unknown. */
async function plainValue(expression: Expression, name: string, frame: Frame): Promise<Value> {
  const { value } = await evaluate(expression, frame);
  const { secret, unknown } = checkSize(value, expression, frame);
  if (secret) fail(frame, expression, `\`${name}\` cannot be a secret`);
  if (unknown) fail(frame, expression, `\`${name}\` cannot depend on an output that is not known yet`);
  return value;
}

export async function evaluateOptions(options: ResourceOptions, member: Member, frame: Frame): Promise<Options> {
  const { shape, schema } = member;
  const implied = shape && cached(impliedByShape, shape, () => impliedOptions(shape, schema));
  const both = (given: readonly string[] | undefined, more: readonly string[] = []) =>
    more.length > 0 ? [...new Set([...(given ?? []), ...more])] : given;
  const result: Options = {
    ignoreChanges: options.ignoreChanges,
    hideDiffs: options.hideDiffs,
    replaceOnChanges: both(options.replaceOnChanges, implied?.replacing),
    additionalSecretOutputs: both(options.additionalSecretOutputs, implied?.secrets),
  };
  for (const name of ["protect", "retainOnDelete", "deleteBeforeReplace"] as const) {
    const expression = options[name];
    if (!expression) continue;
    const value = await plainValue(expression, name, frame);
    result[name] = typeof value === "boolean" ? value : fail(frame, expression, `\`${name}\` must be true or false`);
  }
  if (options.import) {
    const id = await plainValue(options.import, "import", frame);
    result.import = typeof id === "object" ? fail(frame, options.import, "`import` must be an ID") : String(id);
  }
  if (options.customTimeouts) result.customTimeouts = await timeouts(options.customTimeouts, frame);
  if (options.deletedWith) result.deletedWith = (await resourcesIn(options.deletedWith, frame))[0]?.urn;
  if (options.replaceWith) {
    result.replaceWith = (await resourcesIn(options.replaceWith, frame)).map(({ urn }) => urn);
  }
  if (options.replacementTrigger) {
    result.replacementTrigger = (await evaluate(options.replacementTrigger, frame)).value;
    checkSize(result.replacementTrigger, options.replacementTrigger, frame);
  }
  const given = options.aliases ? await aliases(options.aliases, frame) : [];
  const former = member.formerTypes.map((type) => ({ type }));
  if (given.length + former.length > 0) result.aliases = [...given, ...former];
  return result;
}

/** The state keeps them among a provider's inputs. */
export async function variableMappings(expression: Expression, frame: Frame): Promise<Value> {
  const value = await plainValue(expression, "envVarMappings", frame);
  if (isPlainObject(value) && Object.values(value).every((name) => typeof name === "string"))
    return { envVarMappings: value };
  return fail(frame, expression, "`envVarMappings` must be a map of strings");
}

async function timeouts(expression: Expression, frame: Frame): Promise<TimeoutOptions> {
  const value = await plainValue(expression, "customTimeouts", frame);
  if (!isPlainObject(value)) return fail(frame, expression, "`customTimeouts` must be a map");
  const duration = (name: string) => {
    const text = value[name] ?? undefined;
    if (frame.run.placeholders && String(text).startsWith(PLACEHOLDER_PREFIX)) return undefined;
    if (text === undefined || typeof text === "string") return text;
    return fail(frame, expression, `The \`${name}\` timeout must be a duration such as 30m`);
  };
  return { create: duration("create"), update: duration("update"), delete: duration("delete"), read: duration("read") };
}

async function aliases(expression: Expression, frame: Frame): Promise<Alias[]> {
  const list = await plainValue(expression, "aliases", frame);
  if (!isArray(list)) return fail(frame, expression, "`aliases` must be a list");
  return list.map((item, i) => {
    const at = (expression.kind === "list" && expression.items[i]) || expression;
    if (typeof item === "string" && isUrn(item)) return { urn: item };
    if (!isPlainObject(item)) return fail(frame, at, "An alias is a whole URN, or a map such as { name: old-name }");
    const alias: Record<string, string | boolean> = {};
    for (const field of Object.keys(ALIAS_FIELDS)) {
      const given = item[field] ?? null;
      const value = field === "parent" && isResourceReference(given) ? given.urn : given;
      if (value === null) continue;
      const isBad = (field === "parent" || field === "urn") && !(typeof value === "string" && isUrn(value));
      if (isBad) fail(frame, at, `An alias's \`${field}\` must be a URN${field === "parent" ? " or a resource" : ""}`);
      if (typeof value === "object" || (field === "noParent") !== (typeof value === "boolean")) {
        fail(frame, at, `An alias's \`${field}\` cannot be ${kindOfValue(value)}`);
      }
      alias[field] = typeof value === "number" ? String(value) : value;
    }
    return alias;
  });
}

const impliedByShape = new WeakMap<MemberShape, ReturnType<typeof impliedOptions>>();

/** What Pulumi's SDKs add from a schema: its secret outputs, and the paths that it marks `replaceOnChanges`. */
function impliedOptions(shape: MemberShape, schema: Member["schema"]) {
  const pathsIn = new Map<string, PropertyPath[]>();
  const search = (fields: PropertyShapes): PropertyPath[] =>
    Object.entries(fields).flatMap(([name, field]) => {
      const path = [name];
      if (field.replaceOnChanges) return [path];
      let { type } = field;
      for (; type.kind === "array" || type.kind === "map"; type = type.element) path.push("*");
      if (type.kind !== "object") return [];
      if (!pathsIn.has(type.token)) {
        // A type that contains itself adds nothing the second time.
        pathsIn.set(type.token, []);
        pathsIn.set(type.token, search(schema?.objectType(type.token) ?? {}));
      }
      return (pathsIn.get(type.token) ?? []).map((rest) => [...path, ...rest]);
    });
  return {
    secrets: Object.keys(shape.outputs).filter((name) => shape.outputs[name]?.secret),
    replacing: search(shape.outputs).map((path) => formatPath(path).replaceAll('["*"]', "[*]")),
  };
}
