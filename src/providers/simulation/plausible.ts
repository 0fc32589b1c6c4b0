// Made-up values that look like what their names promise. Hosts and addresses are from the ranges kept for examples.
import type { PropertyPath } from "../../model/paths.ts";
import { packageOf } from "../../model/urn.ts";
import type { Properties, Value } from "../../model/values.ts";
import { memberName, tokenKey } from "../schema/tokens.ts";
import { digest } from "./digest.ts";

/** Whose value it is. `owner` is an object's ID, or a digest of an invoke's arguments. */
export interface Place {
  readonly token: string;
  readonly owner: string;
  readonly path: PropertyPath;
}

/** How many items a made-up list of strings has: enough for a program that spreads over three zones. */
export const LIST_LENGTH = 3;

const words = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1-$2")
    .replace(/[^A-Za-z\d]+/g, "-")
    .toLowerCase();

/** `security-group`, for `aws:ec2:SecurityGroup` and for `aws:ec2:getSecurityGroup`. */
export const kindOf = (token: string): string => words(memberName(token)).replace(/^get-/, "");

const seedOf = ({ token, owner, path }: Place) => digest(`${tokenKey(token)} ${owner} ${path.join(" ")}`);
const nameAt = ({ path }: Place) => words(path.findLast((key) => typeof key === "string") ?? "value");
const pick = (hex: string, at: number, range: number) => Number.parseInt(hex.slice(at, at + 6), 16) % range;
const uuid = (hex: string) => hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})/, "$1-$2-4$3-a$4-");

export function plausibleString(place: Place): string {
  const [name, hex, kind] = [nameAt(place), seedOf(place), kindOf(place.token)];
  const label = `${kind}-${digest(place.owner).slice(0, 7)}`;
  const last = place.path.at(-1);
  const index = typeof last === "number" ? last : 0;
  const ends = (pattern: string) => new RegExp(`(^|-)(${pattern})(s|es)?$`).test(name);

  if (ends("arn")) return `arn:${packageOf(place.token)}:${kind}:sim-1:123456789012:${label}${index || ""}`;
  if (name.includes("ipv6")) return `2001:db8::${hex.slice(0, 4)}`;
  if (ends("cidr|cidr-block")) return `10.${pick(hex, 0, 256)}.0.0/16`;
  if (ends("ip|ip-address|ipv4|ipv4-address(-private)?")) {
    const network = name.includes("private") ? `10.0.${pick(hex, 6, 256)}` : "203.0.113";
    return `${network}.${1 + pick(hex, 0, 254)}`;
  }
  if (ends("url|uri|link|web")) return `https://${label}.example.com`;
  if (ends("dns|dns-name|host|host-?name|fqdn|domain|domain-name|endpoint|address|server")) {
    return `${index ? `n${index}.` : ""}${label}.example.com`;
  }
  if (ends("email")) return `${label}@example.com`;
  if (ends("region|location")) return `sim-${index + 1}`;
  if (ends("zone") || (kind.endsWith("zones") && ends("name"))) return `sim-1${String.fromCharCode(97 + (index % 26))}`;
  if (ends("account-id")) return "123456789012";
  if (ends("uu?id|guid") || (name === "result" && kind.includes("uuid"))) return uuid(hex);
  if (ends("id")) return `${name.replace(/-?ids?$/, "") || kind}-${hex.slice(0, 12)}`;
  if (ends("name|bucket")) return index ? `${label}-${index}` : label;
  if (ends("at|date|time|timestamp")) return new Date(Date.UTC(2025, 0, 1, 0, pick(hex, 0, 500_000))).toISOString();
  if (ends("status|state")) return "active";
  if (ends("version")) return `1.${pick(hex, 0, 30)}.0`;
  if (ends("pem")) return `-----BEGIN SIMULATED-----\n${btoa(hex)}\n-----END SIMULATED-----\n`;
  if (ends("json|policy")) return "{}";
  // Hexadecimal digits are valid base64 too, but would not decode to text.
  if (ends("base64|b64|certificate|data")) return btoa(`simulated-${hex.slice(0, 14)}`);
  if (ends("key|token|secret|password|hash|etag|fingerprint|md5|sha\\d+")) return hex;
  return `${name}-${hex.slice(0, 8)}`;
}

export function plausibleNumber(place: Place): number {
  return /(^|-)port$/.test(nameAt(place)) ? 443 : 1 + pick(seedOf(place), 0, 16);
}

/** Where code does not say how it will use a value, the name has to. */
export function shapeOf(path: PropertyPath): "string" | "number" | "list" {
  const last = path.at(-1);
  if (typeof last !== "string") return "string";
  if (/(^p|P)ort$|(^c|C)ount$/.test(last)) return "number";
  return /[^su]s$|[aA]ddresses$/.test(last) && !/([dD]ns|[aA]lias)$/.test(last) ? "list" : "string";
}

/** A value for an output or invoke result that a program reads and no schema describes. */
export function standIn(
  token: string,
  owner: string,
  path: PropertyPath,
  shape: "string" | "number" | "list" | "object",
): Value {
  const at = (...rest: PropertyPath) => plausibleString({ token, owner, path: [...path, ...rest] });
  switch (shape) {
    case "string":
      return at();
    case "number":
      return plausibleNumber({ token, owner, path });
    case "list":
      return Array.from({ length: LIST_LENGTH }, (_, index) => at(index));
    case "object":
      return { id: at("id"), name: at("name") };
  }
}

/**
 * Of an invoke's result, only the arguments. A program that can use stand-ins takes them for the rest, so that what
 * it has deployed does not change with the catalogue.
 */
export const echoed = (result: Properties, args: Properties): Properties =>
  Object.fromEntries(Object.entries(result).filter(([key]) => Object.hasOwn(args, key)));

/** Through `supportsFeature`, a program asks whether it may use stand-ins for a package: this, then its name. */
export const STAND_IN_FEATURE = "stackstep:standIns:";
