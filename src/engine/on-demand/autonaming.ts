// Reads `pulumi:autonaming`, and says what each resource's provider is told about its name.
import { StackstepError } from "../../model/errors.ts";
import { parseJson } from "../../model/json.ts";
import { parsePath } from "../../model/paths.ts";
import { nameOf, parseUrn } from "../../model/urn.ts";
import { isObject, isSecret, mapValues, own, type Properties, reveal, type Value } from "../../model/values.ts";
import type { RunInfo } from "../../ports/program.ts";
import type { Autonaming } from "../../ports/provider.ts";
import type { Naming } from "../naming.ts";
import type { Run } from "../run.ts";

/** `pattern` has the stack's expressions filled in. */
type Rule =
  | { readonly mode: "default" }
  | { readonly mode: Autonaming["mode"]; readonly pattern: string; readonly warns: boolean };

const KEY = "pulumi:autonaming";
const MAX_RANDOM = 1000;
const [DIGITS, LETTERS] = ["0123456789", "abcdefghijklmnopqrstuvwxyz"];
const ALPHABETS = { hex: `${DIGITS}abcdef`, alphanum: LETTERS + DIGITS, string: LETTERS, num: DIGITS };
const RANDOM = /\$\{(?:(hex|alphanum|string|num)\((\d+)\)|uuid)\}/g;
const NAME = /\$\{name\}/g;

const invalid = (place: string, cause: string) => new StackstepError("invalid-argument", `${place}: ${cause}`);

function fieldsOf(value: Value | undefined, place: string, allowed?: readonly string[]): Properties {
  const fields = value ?? {};
  if (!isObject(fields)) throw invalid(place, "it must be a map");
  const stray = allowed && Object.keys(fields).find((key) => !allowed.includes(key));
  if (stray) throw invalid(place, `there is no setting ${JSON.stringify(stray)}; there are ${allowed.join(", ")}`);
  return fields;
}

function configText({ config, project }: RunInfo, path: string, place: string): string {
  const [key, ...rest] = parsePath(path);
  let value = own(config, `${project}:${key}`);
  for (const part of rest) value = own(Object(isSecret(value) ? value.value : value), String(part));
  if (value === undefined) throw new StackstepError("missing-config", `${place}: the config has no value for ${path}`);
  const plain = reveal(value);
  return typeof plain === "string" ? plain : JSON.stringify(plain);
}

/** `undefined` if it sets neither a mode nor a pattern. */
function ruleOf({ mode, pattern, enforce }: Properties, info: RunInfo, place: string): Rule | undefined {
  if (mode != null && (pattern ?? enforce) != null) throw invalid(place, "give a mode or a pattern, and not both");
  if (mode === "default") return { mode };
  if (mode === "verbatim") return { mode: "enforce", pattern: "${name}", warns: false };
  if (mode === "disabled") return { mode: "disable", pattern: "", warns: false };
  if (mode != null) throw invalid(place, "the mode must be default, verbatim or disabled");
  if (pattern == null && enforce == null) return undefined;
  if (typeof pattern !== "string") throw invalid(place, "it needs a pattern, as text");
  if (typeof (enforce ?? false) !== "boolean") throw invalid(place, "enforce must be true or false");
  const filled = pattern.replace(/\$\{(?:(organization|project|stack)|config\.([^}]+))\}/g, (_, fact, path) =>
    fact ? info[fact as "stack"] : configText(info, path, place),
  );
  if ([...filled.matchAll(RANDOM)].some(([, , length]) => Number(length) > MAX_RANDOM))
    throw invalid(place, `a random part has at most ${MAX_RANDOM} characters`);
  return { mode: enforce ? "enforce" : "propose", pattern: filled, warns: enforce === true };
}

/** The same seed gives the same characters, so an update that is held to a plan gets the names of its preview. */
function drawing(seed: string): (alphabet: string, length: number) => string {
  let [a, b] = [0, 0];
  const next = (salt: number) => {
    a = Math.imul(a ^ (b >>> 15) ^ salt, 0x85ebca6b) + 0x9e3779b9;
    b = Math.imul(b ^ (a >>> 13), 0xc2b2ae35) + a;
    return (b ^ (b >>> 16)) >>> 0;
  };
  for (const character of seed) next(character.charCodeAt(0));
  return (alphabet, length) => Array.from({ length }, (_, i) => alphabet[next(i) % alphabet.length]).join("");
}

function nameFor(pattern: string, urn: string, seed: string): string {
  const draw = drawing(seed);
  const uuid = [8, 4, 4, 4, 12].map((length) => draw(ALPHABETS.hex, length)).join("-");
  return pattern
    .replace(RANDOM, (_, kind?: keyof typeof ALPHABETS, length?: string) =>
      kind ? draw(ALPHABETS[kind], Number(length)) : uuid,
    )
    .replace(NAME, () => nameOf(urn));
}

export function readNaming({ info, outcome }: Pick<Run, "info" | "outcome">): Naming {
  const given = reveal(info.config[KEY] ?? {});
  const settings = ["mode", "pattern", "enforce"];
  const top = fieldsOf(typeof given === "string" ? (parseJson(given) ?? given) : given, KEY, [
    ...settings,
    "providers",
  ]);
  const general = ruleOf(top, info, KEY);
  const packages = mapValues(fieldsOf(top.providers, `${KEY}.providers`), (value, name) => {
    const place = `${KEY}.providers.${name}`;
    const fields = fieldsOf(value, place, [...settings, "resources"]);
    const types = mapValues(fieldsOf(fields.resources, `${place}.resources`), (value, type) => {
      const within = `${place}.resources.${type}`;
      const rule = ruleOf(fieldsOf(value, within, settings), info, within);
      if (!rule) throw invalid(within, "it needs a mode or a pattern");
      return rule;
    });
    return { rule: ruleOf(fields, info, place) ?? general, types };
  });

  function ruleFor(urn: string) {
    const { type } = parseUrn(urn);
    const named = own(packages, type.slice(0, type.indexOf(":")));
    const rule = named ? (own(named.types, type) ?? named.rule) : general;
    return rule?.mode === "default" ? undefined : rule && { ...rule, warns: rule.warns || Boolean(named) };
  }

  return {
    ordered(goal) {
      const rule = goal.state.custom ? ruleFor(goal.state.urn) : undefined;
      return rule && !rule.pattern.match(RANDOM) ? { ...goal, deleteBeforeReplace: true, fixedName: true } : goal;
    },
    autonaming(urn, seed, supported) {
      const rule = ruleFor(urn);
      if (rule && supported) return { mode: rule.mode, proposedName: nameFor(rule.pattern, urn, seed) };
      const message = `${KEY} covers ${urn}, but its provider does not take that setting. A newer version may`;
      if (rule?.warns) outcome.report({ severity: "warning", urn, message });
      return undefined;
    },
  };
}
