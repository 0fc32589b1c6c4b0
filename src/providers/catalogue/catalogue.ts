// What is known of the big clouds with no set-up, as schemas whose services load when they are first used.
import type { PackageSummary } from "../../api/schemas.ts";
import { cached } from "../../model/cached.ts";
import { mapValues, own } from "../../model/values.ts";
import type { MemberShape, PackageSchema, PropertyShape, TypeShape } from "../../ports/packages.ts";
import { tokenKey } from "../schema/tokens.ts";
import { PACKAGES } from "./facts/packages.ts";
import {
  CHANGES,
  type Change,
  type Contents,
  type FieldFacts,
  MARKS,
  type Pack,
  type PackageFacts,
  type TypeFacts,
} from "./format.ts";

/** What the provider does when a property changes. */
export interface Behaviour {
  readonly on: Readonly<Record<Change, "will" | "may" | "update">>;
  readonly onlyIf?: string | undefined;
  readonly unordered: boolean;
  readonly kept: boolean;
  readonly whole: boolean;
}

export interface CataloguedShape extends PropertyShape {
  /** Absent if the provider could not be asked. */
  readonly behaviour?: Behaviour | undefined;
}

export const catalogueSummaries = (): PackageSummary[] =>
  Object.entries(PACKAGES).map(([name, { version, resources, functions }]) => {
    return { name, version, resources, functions, builtIn: true };
  });

function typeShape(facts: TypeFacts, pack: number): TypeShape {
  if (typeof facts === "string") return { kind: facts };
  if (typeof facts === "number") return { kind: "object", token: `${pack}/${facts}` };
  if (facts[0] === "enum") return { kind: "enum", values: facts.slice(1) };
  if (facts[0] !== "union") return { kind: facts[0], element: typeShape(facts[1], pack) };
  return { kind: "union", options: (facts.slice(1) as TypeFacts[]).map((option) => typeShape(option, pack)) };
}

function propertyShape([type, marks = "", value, onlyIf]: FieldFacts, pack: number): CataloguedShape {
  const is = (mark: keyof typeof MARKS) => marks.includes(MARKS[mark]);
  const effectOf = (letter: string) =>
    marks.includes(letter) ? "will" : marks.includes(letter.toLowerCase()) ? "may" : "update";
  const on = mapValues(CHANGES, effectOf) as Behaviour["on"];
  return {
    type: typeShape(type, pack),
    required: is("required"),
    secret: is("secret"),
    [is("constant") ? "const" : "default"]: value ?? undefined,
    replaces: on.up === "will" && on.down === "will" && !onlyIf,
    behaviour: is("asked")
      ? { on, onlyIf, unordered: is("unordered"), kept: is("kept"), whole: is("whole") }
      : undefined,
  };
}

/** A load that failed, as it does offline, is tried again. */
function once<K, T>(loads: Map<K, Promise<T>>, key: K, load: () => Promise<T>): Promise<T> {
  return cached(loads, key, () =>
    load().catch((error) => {
      loads.delete(key);
      throw error;
    }),
  );
}

async function open(name: string, facts: PackageFacts): Promise<PackageSchema> {
  const contents: Contents = JSON.parse((await facts.contents()).default);
  const placesOf = (section: "resources" | "functions") =>
    new Map(contents.flatMap((tokens, pack) => tokens[section].map((token) => [tokenKey(token), { token, pack }])));
  const places = { resources: placesOf("resources"), functions: placesOf("functions") };
  const tokensOf = (section: "resources" | "functions") =>
    contents.flatMap((tokens) => tokens[section]).filter((token) => token.startsWith(`${name}:`));
  const [resourceTokens, functionTokens] = [tokensOf("resources"), tokensOf("functions")];
  const packs = new Map<number, Pack>();
  const loads = new Map<number, Promise<void>>();
  const objects = new Map<string, Record<string, CataloguedShape>>();
  const members = new Map<string, MemberShape>();

  function objectType(token: string) {
    const [pack, index] = token.split("/").map(Number) as [number, number];
    const fields = packs.get(pack)?.objects[index];
    return fields && cached(objects, token, () => mapValues(fields, (field) => propertyShape(field, pack)));
  }

  function member(section: "resources" | "functions", written: string): MemberShape | undefined {
    const { token = "", pack = -1 } = places[section].get(tokenKey(written)) ?? {};
    const found = own(packs.get(pack)?.members, token);
    if (!found) return undefined;
    const fieldsAt = (index: number) => objectType(`${pack}/${index}`) ?? {};
    const [inputs, outputs, component] = found;
    return cached(members, token, () => ({ token, inputs: fieldsAt(inputs), outputs: fieldsAt(outputs), component }));
  }

  return {
    name,
    version: facts.version,
    advisory: true,
    async load(token) {
      const { pack = -1 } = places.resources.get(tokenKey(token)) ?? places.functions.get(tokenKey(token)) ?? {};
      const load = facts.packs[pack];
      if (load) await once(loads, pack, async () => void packs.set(pack, JSON.parse((await load()).default)));
    },
    resourceTokens: () => resourceTokens,
    functionTokens: () => functionTokens,
    resource: (token) => member("resources", token),
    function: (token) => member("functions", token),
    objectType,
  };
}

const opened = new Map<string, Promise<PackageSchema>>();

export async function catalogued(name: string): Promise<PackageSchema | undefined> {
  const facts = own(PACKAGES, name);
  return facts && once(opened, name, () => open(name, facts));
}
