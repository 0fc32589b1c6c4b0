// The lesson file's format. docs/lessons.md has an example and the common fields. An unknown field is an error.
import type { Value } from "stackstep";
import * as v from "valibot";
import { RULE_LEVELS } from "../../policies/rules.ts";

export const LESSON_FORMAT = 1;

const text = v.pipe(v.string(), v.nonEmpty("it is empty"));
const maybe = v.optional;
const flag = maybe(v.boolean());
const names = v.array(text);
const whole = v.pipe(v.number(), v.integer(), v.minValue(0));
/** Not valibot's record, which drops keys such as `constructor`. */
const properties = v.custom<Readonly<Record<string, Value>>>(
  (input) => typeof input === "object" && input !== null && !Array.isArray(input),
  "it must be a mapping",
);

/** A mapping with exactly one of `choices`, and the fields of `always` beside it. */
function oneOf<Choices extends v.ObjectEntries, Always extends v.ObjectEntries>(choices: Choices, always: Always) {
  const keys = Object.keys(choices);
  const schema = v.strictObject({ ...v.partial(v.object(choices)).entries, ...always });
  const single = (input: v.InferOutput<typeof schema>) => keys.filter((key) => key in input).length === 1;
  return v.pipe(schema, v.check(single, `it needs exactly one of ${keys.join(", ")}`));
}

export const PREDICTABLE = ["same", "create", "update", "replace", "delete"] as const;
const op = v.picklist([...PREDICTABLE, "read", "discard", "import"]);
const texts = v.custom<Readonly<Record<string, string>>>(
  (input) => v.is(properties, input) && Object.values(input).every((item) => typeof item === "string"),
  "it must be a mapping of texts",
);
const call = v.picklist(["check", "diff", "create", "read", "update", "delete"]);

const action = oneOf(
  {
    /** In `file`, or else in the one that the program starts in. */
    edit: v.strictObject({ file: maybe(text), find: text, replace: v.string() }),
    /** Replaces all of the file that the program starts in. */
    program: text,
    run: v.picklist(["deploy", "refresh", "destroy", "recover", "save-plan"]),
    /** Here and in `remove`, an object's ID may stand for its resource's name. */
    change: v.strictObject({ resource: text, properties }),
    remove: text,
    put: v.strictObject({ id: text, type: text, properties }),
    /** Takes the place of the faults that are set, so `[]` clears them. */
    faults: v.array(
      v.strictObject({
        method: maybe(call),
        resource: maybe(text),
        fail: maybe(v.picklist(["error", "unhealthy", "lost"])),
        delayMs: maybe(v.pipe(whole, v.maxValue(10_000))),
        times: maybe(whole),
      }),
    ),
    adopt: text,
    drop: text,
    forget: text,
  },
  {
    /** These four go beside `run`. With this one, the run must fail. */
    fails: flag,
    targets: maybe(names),
    replace: maybe(names),
    /** Pulls the plug on the answer to that call. */
    crashAfter: maybe(v.strictObject({ call, resource: text })),
  },
);

const step = {
  resource: maybe(text),
  op: maybe(op),
  certainty: maybe(v.picklist(["will", "may"])),
  deleteFirst: flag,
};
/** One of the learner's runs, which has also completed a step that matches. */
const pastRun = v.strictObject({
  operation: maybe(v.picklist(["deploy", "refresh", "destroy", "recover"])),
  status: maybe(v.picklist(["succeeded", "failed", "cancelled", "interrupted"])),
  /** An error code. */
  error: maybe(text),
  /** It was held to a saved plan. */
  held: flag,
  /** Its program differed from the one at the start. */
  edited: flag,
  ...step,
});

const actions = v.pipe(v.array(action), v.maxLength(100));

/**
 * They are judged again after every run, edit and change to the cloud. A field that is left out asks for nothing.
 * `properties` maps paths such as `tags.team` to values, where `null` means absent.
 */
const facts = {
  state: v.strictObject({
    resource: text,
    exists: flag,
    properties: maybe(properties),
    /** Maps a path to the output that it depends on and holds, such as `web.ip`. */
    takes: maybe(texts),
    /** Paths that are secret. */
    secret: maybe(names),
    /** Paths under `ignoreChanges`. */
    ignores: maybe(names),
    protect: flag,
    external: flag,
    id: maybe(text),
    /** This and `provider` are names. */
    parent: maybe(text),
    provider: maybe(text),
    /** Against its object when the learner began. */
    object: maybe(v.picklist(["kept", "new"])),
    /** The name that it had then. */
    was: maybe(text),
  }),
  cloud: v.strictObject({
    resource: maybe(text),
    id: maybe(text),
    /** In full, as `demo:index:Bucket`. */
    type: maybe(text),
    properties: maybe(properties),
    /** Exactly this many objects match. At least one if absent. */
    count: maybe(whole),
  }),
  /** `values` are by their paths in a YAML program. Comments and spacing do not count. */
  program: v.strictObject({ edited: flag, values: maybe(properties), has: maybe(text), lacks: maybe(text) }),
  /** The preview must succeed. With `empty`, it changes and skips nothing. */
  plan: v.strictObject({ empty: flag, ...step }),
  ran: pastRun,
  never: pastRun,
  pending: whole,
  byHand: v.strictObject({ cloud: flag, state: flag }),
};
const fact = oneOf(facts, { not: flag });
const condition = oneOf(facts, { not: flag, say: text });

const wrongAnswer = v.strictObject({
  say: text,
  when: v.pipe(v.array(fact), v.nonEmpty("it is empty")),
  /** Only a reset helps. */
  final: flag,
  /** They lead to this answer, so that the lesson can be checked to refuse it. */
  actions: maybe(actions),
});

export const lessonFormat = v.strictObject({
  format: v.literal(LESSON_FORMAT),
  title: text,
  /** A line for the list of lessons. */
  summary: maybe(text),
  text,
  program: text,
  files: maybe(texts),
  /** For stack references. Each has a YAML program, and is deployed first. */
  stacks: maybe(v.pipe(v.array(v.strictObject({ name: text, program: text })), v.maxLength(10))),
  config: maybe(properties),
  secrets: maybe(properties),
  policies: maybe(
    v.array(
      v.strictObject({
        type: text,
        property: text,
        test: v.picklist(["is", "is-not", "set"]),
        value: maybe(v.custom<Value>(() => true)),
        level: v.picklist(RULE_LEVELS),
      }),
    ),
  ),
  setup: maybe(actions),
  predict: maybe(v.strictObject({ question: text, resources: v.pipe(names, v.nonEmpty("it is empty")) })),
  task: text,
  check: v.pipe(v.array(condition), v.nonEmpty("it is empty")),
  wrong: maybe(v.pipe(v.array(wrongAnswer), v.maxLength(20))),
  hint: text,
  solution: v.strictObject({ text, actions }),
  /** Shown on passing. */
  takeaway: maybe(text),
});

export type Lesson = v.InferOutput<typeof lessonFormat>;
export type Action = v.InferOutput<typeof action>;
export type Condition = v.InferOutput<typeof fact>;
export type Guess = (typeof PREDICTABLE)[number];
