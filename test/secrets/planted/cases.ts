// Draws a program with a secret planted in it, a provider that is careless with secrets, and the runs to make.
import fc from "fast-check";

const one = <T>(...values: T[]) => fc.constantFrom(...values);

/** Every line of every secret matches this, and nothing else does. */
export const PLANTED = /hush\d|91827364/i;

const SECRETS = [
  "Hush1x",
  "hush1-token\n",
  "  hush1 two words ",
  "-----BEGIN hush1-----\r\nhush2/0123+456=\r\n  hush3\n",
  'a&b<c>"d"\\hush1/+= %41\u2028é😀\t',
  `${"0123456789".repeat(6)}hush1${"abcdefghij".repeat(9)}hush2`,
  91827364,
];

/** What the program does to the secret on its way, one after another. */
const TURNS = ["list", "map", "key", "text", "json", "secret", "asset", "select", "invoke", "output"] as const;
const ORIGINS = ["config", "declared", "literal", "provider"] as const;
export const PLACES = [
  "property",
  "name",
  "provider",
  "stackOutput",
  "trigger",
  "invoke",
  "component",
  "read",
  "import",
  "option",
  "dynamic",
  "transform",
  "hook",
] as const;
const WORDINGS = ["raw", "trimmed", "lines", "json", "goJson", "twice", "url", "query", "urlOfJson"] as const;
const ECHOES = ["same", "moved", "nested", "reversed", "embedded", "asKey"] as const;
const FAULTS = ["none", "throw", "refuse", "unhealthy", "lost"] as const;
export const METHODS = [
  "configure",
  "check",
  "diff",
  "create",
  "read",
  "update",
  "delete",
  "invoke",
  "construct",
] as const;
/** `change` gives the secret a new neighbour and place, and `remove` takes it out of the program. */
export const RUNS = ["preview", "refresh", "up", "change", "previewChange", "remove", "destroy", "recover"] as const;

export const cases = fc.record({
  language: one("yaml", "functions"),
  secret: one<string | number>(...SECRETS),
  origin: one(...ORIGINS),
  turns: fc.array(one(...TURNS), { maxLength: 3 }),
  place: fc.oneof(one("property"), one(...PLACES), one(...PLACES)),
  /** The value is deployed in the clear first, so that it becomes a secret later. */
  wasPlain: one(false, false, false, true),
  provider: fc.record({
    acceptSecrets: fc.boolean(),
    keepsMarks: one(false, false, true),
    supportsPreview: fc.boolean(),
    echo: one(...ECHOES),
    wording: one(...WORDINGS),
    fault: one(...FAULTS),
    at: fc.oneof(one("create", "update"), one(...METHODS)),
  }),
  runs: fc.oneof(
    { weight: 3, arbitrary: fc.tuple(one(...RUNS)) },
    { weight: 1, arbitrary: fc.tuple(one(...RUNS), one(...RUNS)) },
  ),
  inspect: one(false, false, false, false, true),
});

export type Case = typeof cases extends fc.Arbitrary<infer T> ? T : never;
