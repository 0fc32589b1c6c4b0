// The share link: `#/scene/<packed>`, where the packed JSON is a scene and its format's version.
import { isPlainObject, StackstepError } from "stackstep";
import { RULE_LEVELS, RULE_TESTS } from "../policies/rules.ts";
import { pack, unpack } from "./packing.ts";
import type { Scene } from "./scene.ts";

const VERSION = 1;

type Test = (value: unknown) => boolean;
const text: Test = (value) => typeof value === "string";
const flag: Test = (value) => typeof value === "boolean";
const count: Test = (value) => typeof value === "number" && value >= 0;
const base64: Test = (value) => typeof value === "string" && /^[A-Za-z\d+/]*={0,2}$/.test(value) && !(value.length % 4);
const optional = (test: Test) => (value: unknown) => value === undefined || test(value);
const oneOf = (values: readonly unknown[]) => (value: unknown) => values.includes(value);
const listOf = (test: Test) => (value: unknown) => Array.isArray(value) && value.every(test);
const mapOf = (test: Test) => (value: unknown) => isPlainObject(value) && Object.values(value).every(test);
const shape = (fields: Record<string, Test>) => (value: unknown) =>
  isPlainObject(value) && Object.entries(fields).every(([name, test]) => test(value[name]));

const urns = optional(listOf(text));
const fault = shape({ method: optional(text), resource: optional(text), delayMs: optional(count), times: optional(count) });
const FIELDS: Record<keyof Scene, Test> = {
  project: text,
  stack: text,
  yaml: text,
  files: optional(mapOf(base64)),
  placeholders: optional(flag),
  options: optional(shape({ targets: urns, exclude: urns, replace: urns, parallel: optional(count) })),
  policies: optional(
    listOf(shape({ type: text, property: text, test: oneOf(Object.keys(RULE_TESTS)), level: oneOf(RULE_LEVELS) })),
  ),
  config: optional(isPlainObject),
  state: optional(isPlainObject),
  objects: optional(
    listOf(
      shape({
        id: text,
        type: text,
        urn: optional((urn) => typeof urn === "string" && /^urn:pulumi:(?:[^]*?::){3}/.test(urn)),
        inputs: isPlainObject,
        outputs: isPlainObject,
      }),
    ),
  ),
  settings: optional(shape({ faults: optional(listOf(fault)), replaceOn: optional(mapOf(listOf(text))) })),
};

/** Takes the fields of a scene and no others, so nothing else can ride along, into a link or out of one. */
const sceneFields = (source: object) =>
  Object.fromEntries(Object.entries(source).filter(([name]) => Object.hasOwn(FIELDS, name)));

/** Give it a scene from `withoutSecrets`. */
export const writeScene = (scene: Scene): Promise<string> => pack({ version: VERSION, ...sceneFields(scene) });

export async function readScene(packed: string): Promise<Scene> {
  const json = await unpack(packed);
  if (!isPlainObject(json) || typeof json.version !== "number") {
    throw new StackstepError("invalid-file", "This link does not hold a scene.");
  }
  if (json.version > VERSION) {
    const message = `This link has format version ${json.version}, and this playground reads up to ${VERSION}.`;
    throw new StackstepError("newer-format", `${message} Open it in a newer one.`);
  }
  const [wrong] = Object.entries(FIELDS).find(([name, test]) => !test(json[name])) ?? [];
  if (wrong) throw new StackstepError("invalid-file", `The scene in this link has a malformed "${wrong}".`);
  return sceneFields(json) as unknown as Scene;
}
