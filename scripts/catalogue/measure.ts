// `npm run catalogue:measure -- PLUGINS COUNT SEED`: how often the simulation replaces what AWS's provider replaces.
//
// It draws COUNT types, and changes each property by itself, in the provider and in the simulation. It shares no
// question and no value with the generator, only the pairing of types.
import { isArray, isObject, mapValues, own, type Properties, UNKNOWN, type Value } from "../../src/model/values.ts";
import { NO_INSTANCE } from "../../src/node/terraform/client.ts";
import { type Field, isInput, type ObjectType, type Type } from "../../src/node/terraform/schema.ts";
import type { PackageSchema, PropertyShapes } from "../../src/ports/packages.ts";
import { catalogued } from "../../src/providers/catalogue/catalogue.ts";
import { diff, sameInput } from "../../src/providers/simulation/diff.ts";
import { digest } from "../../src/providers/simulation/digest.ts";
import { outputsOf } from "../../src/providers/simulation/outputs.ts";
import { replacementRule } from "../../src/providers/simulation/replacing.ts";
import { resourceSubject, type Subject } from "../../src/providers/simulation/subject.ts";
import { matchTypes } from "./match.ts";
import { findProvider, runProvider } from "./providers.ts";
import { readSdk } from "./sdk.ts";
import { blockType } from "./slots.ts";

const [plugins, count = "200", seed = "1"] = process.argv.slice(2);
if (!plugins) throw new Error("Usage: npm run catalogue:measure -- PLUGINS [COUNT] [SEED]");
const MAX_DEPTH = 4;
const MAX_PROPERTIES = 40;

const drawn = <T>(all: readonly T[], most: number, nameOf: (item: T) => string): T[] =>
  all
    .map((item) => ({ item, rank: digest(`${seed} ${nameOf(item)}`) }))
    .sort((a, b) => a.rank.localeCompare(b.rank))
    .slice(0, most)
    .map(({ item }) => item);

/** The fields from the resource down to one that is no block. */
type Trail = readonly Field[];
const dotted = (trail: Trail) => trail.map(({ name }) => name).join(".");

function trailsIn({ fields }: ObjectType, above: Trail = []): Trail[] {
  // Nearly every type has a region that replaces it, which would flatter the result.
  const asked = fields.filter(
    (each) => isInput(each) && (above[0] || !/^(id|region|tags_all|timeouts)$/.test(each.name)),
  );
  return asked.flatMap((field) => {
    const [block, trail] = [blockType(field), [...above, field]];
    return !block ? [trail] : trail.length < MAX_DEPTH ? trailsIn(block, trail) : [];
  });
}

function madeUp(type: Type, name: string, isAfter: boolean): Value {
  if (type.kind === "list" || type.kind === "set") return [madeUp(type.element, name, isAfter)];
  if (type.kind === "map") return { key: madeUp(type.element, name, isAfter) };
  if (type.kind === "bool") return isAfter;
  if (type.kind === "number") return isAfter ? 7 : 3;
  const text = isAfter ? "beta" : "alpha";
  return type.kind !== "string" ? {} : /arns?$/.test(name) ? `arn:aws:sns:us-east-1:123456789012:${text}` : text;
}

/** What is required, and the property at the end of `trail`. */
function configWith({ fields }: ObjectType, [first, ...rest]: Trail, isAfter: boolean): Properties {
  const entries = fields
    .filter((field) => field.required || field === first)
    .map((field) => {
      const block = blockType(field);
      if (!block) return [field.name, madeUp(field.type, field.name, isAfter && field === first)];
      const inner = configWith(block, field === first ? rest : [], isAfter);
      return [field.name, field.type.kind === "object" ? inner : [inner]];
    });
  return Object.fromEntries(entries);
}

const known = (value: Value): Value =>
  value === UNKNOWN ? null : isArray(value) ? value.map(known) : isObject(value) ? mapValues(value, known) : value;
const at = (value: Value | undefined, [key, ...rest]: readonly (string | number)[]): Value | undefined =>
  key === undefined || typeof value !== "object" || !value ? value : at(own(value as Properties, String(key)), rest);

/** `undefined` if the provider refuses the change, or sees none. */
async function providerReplaces(name: string, before: Properties, after: Properties, [top]: Trail) {
  const plan = async (state: Value, config: Properties) => {
    const answer = await provider.ask((client) => client.plan(name, { ...NO_INSTANCE, state }, config));
    return answer?.problems.some(({ severity }) => severity === "error") ? undefined : answer;
  };
  const created = await plan(null, before);
  const prior = { ...(known(created?.state ?? before) as Properties), id: "made-up" };
  const changed = await plan(prior, after);
  const differs = (state: Value, path: readonly (string | number)[]) => !sameInput(at(prior, path), at(state, path));
  if (!changed || !differs(changed.state, [top?.name as string])) return undefined;
  // As in Terraform, a path replaces only if it changes. What a made-up object lacks is unknown, and is no change.
  const isCause = (path: readonly (string | number)[]) =>
    path[0] !== "id" && differs(changed.state, path) && (path[0] === top?.name || at(changed.state, path) !== UNKNOWN);
  if (!changed.replacing.some(isCause)) return false;
  // If it is replaced with no change, the made-up object is at fault.
  return (await plan(prior, before))?.replacing.some(isCause) ? undefined : true;
}

const nameIn = (shapes: PropertyShapes, { name, property }: Field) =>
  [property, name.replace(/_(.)/g, (_, letter) => letter.toUpperCase())].find((key) => own(shapes, key));

/** `undefined` if the SDK has the property at the end of `trail` under another name, or not at all. */
function inPulumi(config: Properties, type: ObjectType, shapes: PropertyShapes, trail: Trail): Properties | undefined {
  const inputs: Record<string, Value> = {};
  for (const field of type.fields.filter(({ name }) => name in config)) {
    const [key = "", block, value] = [nameIn(shapes, field), blockType(field), config[field.name] as Value];
    const kind = own(shapes, key)?.type;
    const item = kind?.kind === "array" ? kind.element : kind;
    const inner = item?.kind === "object" ? schema.objectType(item.token) : undefined;
    const rest = field === trail[0] ? trail.slice(1) : [];
    const one = block && inner && inPulumi((isArray(value) ? value[0] : value) as Properties, block, inner, rest);
    if (kind && !block) inputs[key] = value;
    else if (one) inputs[key] = kind?.kind === "array" ? [one] : one;
    else if (field === trail[0]) return undefined;
  }
  return inputs;
}

function simulationReplaces(subject: Subject, oldInputs: Properties, news: Properties): boolean {
  const oldOutputs = outputsOf(subject, "made-up", oldInputs);
  const request = { urn: "", id: "made-up", oldInputs, oldOutputs, news, ignoreChanges: [] };
  return Boolean(diff(subject, request, replacementRule(subject, {})).replaces?.length);
}

const schema = (await catalogued("aws")) as PackageSchema;
const provider = await runProvider("aws", findProvider(plugins, "aws").file);
const resources = readSdk("aws").members.filter(({ kind, token }) => kind === "resource" && token.startsWith("aws:"));
const pairs = matchTypes(resources, provider.resources);
const counts = { found: 0, missed: 0, false: 0, updated: 0, unanswered: 0, renamed: 0 };

for (const [{ token }, name] of drawn([...pairs], Number(count), ([{ token }]) => token)) {
  const [{ type }, subject] = [provider.resources.schema(name), await resourceSubject(schema, token)];
  for (const trail of drawn(trailsIn(type), MAX_PROPERTIES, dotted)) {
    const [before, after] = [configWith(type, trail, false), configWith(type, trail, true)];
    const [olds, news] = [before, after].map((side) => inPulumi(side, type, subject.shape?.inputs ?? {}, trail));
    const real = olds && news && (await providerReplaces(name, before, after, trail));
    const simulated = olds && news && simulationReplaces(subject, olds, news);
    const answered = real ? (simulated ? "found" : "missed") : simulated ? "false" : "updated";
    const outcome = !olds ? "renamed" : real === undefined ? "unanswered" : answered;
    counts[outcome]++;
    if (outcome !== "found" && outcome !== "updated") console.log(outcome, token, name, dotted(trail));
  }
}
await provider.close();
console.log(counts);
