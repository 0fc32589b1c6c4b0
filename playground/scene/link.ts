// The share link: `#/scene/<packed>`, where the packed JSON is a scene and its format's version.
import { isPlainObject, type Properties, StackstepError, type Value } from "stackstep";
import * as v from "valibot";
import { RULE_LEVELS, RULE_TESTS } from "../policies/rules.ts";
import { pack, unpack } from "./packing.ts";
import type { Scene } from "./scene.ts";

const VERSION = 1;

const text = v.string();
const texts = v.array(text);
const flag = v.optional(v.boolean());
const count = v.optional(v.pipe(v.number(), v.minValue(0)));
const properties = v.custom<Properties>(isPlainObject);
const urn = v.pipe(
  text,
  v.check((value) => value.startsWith("urn:pulumi:") && value.split("::", 4).length === 4),
);
const base64 = v.pipe(
  text,
  v.check((value) => value.length % 4 === 0 && !/[^A-Za-z\d+/]/.test(value.replace(/==?$/, ""))),
);
/** Valibot's own record drops a key named `__proto__`, which is an ordinary file name here. */
const mapOf = <T>(item: v.GenericSchema<T>) =>
  v.custom<Record<string, T>>((map) => isPlainObject(map) && Object.values(map).every((value) => v.is(item, value)));

const RULE = v.object({
  type: text,
  property: text,
  test: v.picklist(Object.keys(RULE_TESTS) as (keyof typeof RULE_TESTS)[]),
  value: v.optional(v.custom<Value>(() => true)),
  level: v.picklist(RULE_LEVELS),
});

const FAULT = v.object({
  method: v.optional(v.picklist(["check", "diff", "create", "read", "update", "delete", "invoke"])),
  resource: v.optional(text),
  delayMs: count,
  fail: v.optional(v.picklist(["error", "unhealthy", "lost"])),
  times: count,
});

/** Fields that are not named here are dropped, so nothing can ride along, into a link or out of one. */
const SCENE = v.object({
  project: text,
  stack: text,
  yaml: text,
  files: v.optional(mapOf(base64)),
  placeholders: flag,
  options: v.optional(
    v.object({
      targets: v.optional(texts),
      targetDependents: flag,
      exclude: v.optional(texts),
      replace: v.optional(texts),
      refresh: flag,
      continueOnError: flag,
      parallel: count,
    }),
  ),
  policies: v.optional(v.array(RULE)),
  config: v.optional(properties),
  state: v.optional(properties),
  objects: v.optional(
    v.array(v.object({ id: text, type: text, urn: v.optional(urn), inputs: properties, outputs: properties })),
  ),
  settings: v.optional(v.object({ faults: v.optional(v.array(FAULT)), replaceOn: v.optional(mapOf(texts)) })),
});

/** Give it a scene from `withoutSecrets`. */
export const writeScene = (scene: Scene): Promise<string> => pack({ version: VERSION, ...v.parse(SCENE, scene) });

export async function readScene(packed: string): Promise<Scene> {
  const json = await unpack(packed);
  if (!isPlainObject(json) || typeof json.version !== "number") {
    throw new StackstepError("invalid-file", "This link does not hold a scene.");
  }
  if (json.version > VERSION) {
    const message = `This link has format version ${json.version}, and this playground reads up to ${VERSION}.`;
    throw new StackstepError("newer-format", `${message} Open it in a newer one.`);
  }
  const parsed = v.safeParse(SCENE, json, { abortEarly: true });
  if (parsed.success) return parsed.output;
  throw new StackstepError("invalid-file", `The scene in this link has a malformed ${v.getDotPath(parsed.issues[0])}.`);
}
