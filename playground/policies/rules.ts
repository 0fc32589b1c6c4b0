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

/** The stack and its providers are the engine's own bookkeeping, which `*` is not meant to cover. */
export const covers = (rule: PolicyRule, type: string): boolean =>
  matches(rule.type, type) && (!type.startsWith("pulumi:") || rule.type.startsWith("pulumi:"));

/**
 * The same text for the same content, whatever the order of its keys and whether or not it is secret. With `loosely`,
 * 15 is "15" and true is "true", as they are to a provider.
 */
export const canonical = (value: Value | undefined, loosely = false) =>
  JSON.stringify(value, (_key, held) => {
    const item = isSecret(held) ? held.value : held;
    if (loosely && (typeof item === "number" || typeof item === "boolean")) return String(item);
    return isPlainObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item;
  });

/** Unknown if anything on the way to it is. */
export function valueFor(path: readonly (string | number)[], { properties }: PolicyResource): Value | undefined {
  return path.map((_key, i) => valueAt(properties, path.slice(0, i + 1))).find(isUnknown) ?? valueAt(properties, path);
}

const holdsUnknown = (value: unknown): boolean =>
  isUnknown(value) || (typeof value === "object" && value !== null && Object.values(value).some(holdsUnknown));

function breaks(rule: PolicyRule, resource: PolicyResource): boolean {
  if (!covers(rule, resource.type)) return false;
  const value = valueFor(parsePath(rule.property), resource);
  if (rule.test === "set") return value === undefined || value === null;
  // What is unknown in a preview is judged by the update.
  if (holdsUnknown(value)) return false;
  return (canonical(value, true) === canonical(rule.value, true)) === (rule.test === "is-not");
}

function withValue(root: Value | undefined, [key, ...rest]: readonly (string | number)[], value: Value): Value {
  if (isSecret(root)) return secret(withValue(root.value, key === undefined ? [] : [key, ...rest], value));
  if (key === undefined) return typeof root === "string" && typeof value !== "object" ? String(value) : value;
  const child = withValue(valueAt(root, [key]), rest, value);
  if (typeof key === "string") return { ...(isPlainObject(root) ? root : {}), [key]: child };
  const items: Value[] = Array.isArray(root) ? [...root] : [];
  items[Math.min(key, items.length)] = child;
  return items;
}

export function policyPack(rules: readonly PolicyRule[], see?: (resource: PolicyResource) => void): PolicyPack {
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
    analyze(resource) {
      see?.(resource);
      return rules
        .filter((rule) => breaks(rule, resource))
        .map((rule) => ({
          policy: describeRule(rule),
          level: rule.level,
          message: `${resource.name} breaks this rule`,
        }));
    },
  };
}
