// Finds two texts that each string property takes, from its name and from what the provider says of wrong ones.
import type { Problem } from "../../src/node/terraform/client.ts";
import type { ObjectType } from "../../src/node/terraform/schema.ts";
import { pathIn, type Slot } from "./slots.ts";

/** Each makes a text from a number, so that a message which quotes the text tells whose it is. */
type Form = (n: number) => string;

const word: Form = (n) => `made${n}up`;
const arn: Form = (n) => `arn:aws:iam::123456789012:role/${word(n)}`;
const policy: Form = (n) =>
  JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action: `s3:${word(n)}`, Resource: "*" }] });
/** The second range holds the first, as some ranges can grow in place. */
const cidr: Form = (n) => `10.${(n >> 1) & 255}.0.0/${n % 2 ? 20 : 24}`;
const digits: Form = (n) => String(100_000_000_000 + n);
const time: Form = (n) => new Date(Date.UTC(2040, 0, 1, n)).toISOString().replace(".000", "");
/** The `tls` provider replaces for a new key only if the old one looks like a key. */
const pem: Form = (n) => `-----BEGIN CERTIFICATE-----\n${btoa(word(n))}\n-----END CERTIFICATE-----\n`;
const seconds: Form = (n) => `${1000 + n}s`;

const BY_NAME: readonly (readonly [RegExp, Form])[] = [
  [/(^|_)arns?$/, arn],
  [/(^|_)(policy|json|document)$/, policy],
  [/_definitions$/, (n) => JSON.stringify([{ name: word(n), image: word(n) }])],
  [/_pem$/, pem],
  [/ipv6_cidr/, (n) => `2001:db8:${(n + 1).toString(16)}::/56`],
  [/cidr/, cidr],
  [/^region$/, (n) => (n % 2 ? "us-west-2" : "us-east-1")],
  [/account_id$/, digits],
  [/^availability_zone$/, (n) => (n % 2 ? "us-east-1b" : "us-east-1a")],
  [/^engine_version$/, (n) => (n % 2 ? "5.0.6" : "5.0.5")],
  [/maintenance_window$/, (n) => `sun:0${n % 2}:00-sun:05:00`],
];
const BY_COMPLAINT: readonly (readonly [RegExp, Form])[] = [
  [/\bARN\b/, arn],
  [/JSON|YAML/i, policy],
  [/CIDR/, cidr],
  [/RFC ?3339/, time],
  [/ISO ?8601|RFC ?3339 duration/i, (n) => `P${n + 1}D`],
  [/duration/i, seconds],
  [/base64/i, (n) => btoa(word(n))],
  [/account ID|integer|cannot parse/i, digits],
  [/\bIP(v4)?\b/, (n) => `10.0.${n >> 8}.${n & 255}`],
  [/\bURL\b/i, (n) => `https://${word(n)}.example.com`],
];

/** These have to name each other. */
const KEY_OF_A_TABLE = /(hash|range)_key$|^attribute\.name$|key_schema\.attribute_name$/;

/** Without these a plan is refused or crashes, and does not say what it lacks. */
const NEEDED_TOGETHER = [
  ["hash_key", "attribute"],
  ["engine", "node_type"],
];

const textsOf = (form: Form, index: number) => [form(2 * index), form(2 * index + 1)] as const;

export function guessTexts(slots: readonly Slot[]): void {
  for (const [index, slot] of slots.entries()) {
    slot.texts = textsOf(BY_NAME.find(([pattern]) => pattern.test(slot.field.name))?.[1] ?? word, index);
    if (KEY_OF_A_TABLE.test(slot.path)) slot.texts = ["one", "other"];
  }
  for (const paths of NEEDED_TOGETHER) {
    const found = slots.filter(({ path }) => paths.includes(path));
    if (found.length === paths.length) for (const slot of found) slot.required = true;
  }
}

export function correctTexts(type: ObjectType, slots: readonly Slot[], problems: readonly Problem[]): void {
  const corrected = new Set<Slot>();
  for (const { severity, summary, detail, path } of problems) {
    // Inside a set the path ends early, and the message shows the whole item before the value at fault.
    const message = `${summary} ${detail}`;
    const quoted = [...message.matchAll(/made(\d+)up/g)].at(-1)?.[1];
    const named = slots.find((each) => !each.children && each.path === pathIn(type, path));
    const slot = named ?? (quoted === undefined ? undefined : slots[Number(quoted) >> 1]);
    if (!slot || severity !== "error" || corrected.has(slot)) continue;
    const listed = /(?:to be one of|must be one of:|Valid Values:) \[(.*?)\]/s.exec(message)?.[1];
    const choices = listed?.match(/[^\s",]+/g);
    const form = BY_COMPLAINT.find(([pattern]) => pattern.test(message))?.[1];
    if (choices) slot.texts = [choices[0], choices[1] ?? choices[0]];
    else if (form) slot.texts = textsOf(form, slots.indexOf(slot));
    if (choices || form) corrected.add(slot);
  }
}
