// Policies as data. The engine takes plain functions, but a page that must never run a stranger's code takes rules.
import {
  isPlainObject,
  isSecret,
  isUnknown,
  type PolicyPack,
  type PolicyResource,
  type Properties,
  parsePath,
  secret,
  type Value,
  valueAt,
} from "stackstep";

export const RULE_TESTS = { is: "must be", "is-not": "must not be", set: "must be set" } as const;
export const RULE_LEVELS = ["advisory", "mandatory", "remediate"] as const;

export interface PolicyRule {
  /** A resource type. `*` matches any text. */
  readonly type: string;
  /** A path into the resource's inputs. */
  readonly property: string;
  readonly test: keyof typeof RULE_TESTS;
  readonly value?: Value | undefined;
  /** "remediate" sets the property to `value` where a "must be" or "must be set" rule is broken. */
  readonly level: (typeof RULE_LEVELS)[number];
}

export const describeRule = ({ property, test, value }: PolicyRule): string =>
  `${property} ${RULE_TESTS[test]}${test === "set" ? "" : ` ${JSON.stringify(value)}`}`;

/** `aws:s3/bucket:Bucket` is written `aws:s3:Bucket` in programs, and `demo:index:Server` is `demo:Server`. */
const shortType = (type: string) => type.replace(/\/[^:]*(?=:)/, "").replace(":index:", ":");

function matches(pattern: string, type: string): boolean {
  const [first = "", ...rest] = shortType(pattern).split("*");
  const text = shortType(type);
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.slice(at).endsWith(last);
}

/** The same text for the same content, whatever the order of its keys and whether or not it is secret. */
export const canonical = (value: Value | undefined) =>
  JSON.stringify(value, (_key, held) => {
    const item = isSecret(held) ? held.value : held;
    return isPlainObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item;
  });

const holdsUnknown = (value: unknown): boolean =>
  isUnknown(value) || (typeof value === "object" && value !== null && Object.values(value).some(holdsUnknown));

function breaks(rule: PolicyRule, { type, properties }: PolicyResource): boolean {
  // The stack and its providers are the engine's own bookkeeping, which `*` is not meant to cover.
  if (!matches(rule.type, type) || (type.startsWith("pulumi:") && !rule.type.startsWith("pulumi:"))) return false;
  const path = parsePath(rule.property);
  // What is unknown in a preview is judged by the update.
  if (path.some((_key, i) => isUnknown(valueAt(properties, path.slice(0, i + 1))))) return false;
  const value = valueAt(properties, path);
  if (rule.test === "set") return value === undefined || value === null;
  if (holdsUnknown(value)) return false;
  return (canonical(value) === canonical(rule.value)) === (rule.test === "is-not");
}

function withValue(root: Value | undefined, [key, ...rest]: readonly (string | number)[], value: Value): Value {
  if (isSecret(root)) return secret(withValue(root.value, key === undefined ? [] : [key, ...rest], value));
  if (key === undefined) return value;
  const child = withValue(valueAt(root, [key]), rest, value);
  if (typeof key === "string") return { ...(isPlainObject(root) ? root : {}), [key]: child };
  const items: Value[] = Array.isArray(root) ? [...root] : [];
  items[Math.min(key, items.length)] = child;
  return items;
}

export function policyPack(rules: readonly PolicyRule[]): PolicyPack {
  return {
    name: "playground",
    remediate(resource) {
      let { properties } = resource;
      return rules.flatMap((rule) => {
        const fixable = rule.level === "remediate" && rule.test !== "is-not";
        if (!fixable || rule.value === undefined || !breaks(rule, { ...resource, properties })) return [];
        properties = withValue(properties, parsePath(rule.property), rule.value) as Properties;
        return [{ policy: describeRule(rule), properties }];
      });
    },
    analyze: (resource) =>
      rules
        .filter((rule) => breaks(rule, resource))
        .map((rule) => ({
          policy: describeRule(rule),
          level: rule.level,
          message: `${resource.name} breaks this rule`,
        })),
  };
}
