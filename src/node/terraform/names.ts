// Terraform's names as Pulumi's `terraform-provider` package gives them.
import { plural } from "./plural.ts";

/** `storage_class` becomes `storageClass`. Underscores at either end stay. */
const camelCase = (name: string): string =>
  name.replace(/(?<=[^_])_+([^_])/g, (_, letter: string) => letter.toUpperCase());

/** A list or set of `many` gets a plural name, unless one of its `siblings` has that name. */
export function propertyName(name: string, many: boolean, siblings: ReadonlySet<string>): string {
  const several = many ? plural(name) : name;
  return camelCase(siblings.has(several) ? name : several);
}

export const pascalCase = (name: string): string =>
  name.replace(/(?:^[_-]*|[_-]+)(.?)/g, (_, letter: string) => letter.toUpperCase());

const DIGITS = ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"];

/** What all the resource types start with, such as `google` for the provider `google-beta`. */
export function typePrefix(name: string, types: readonly string[]): string {
  const firsts = new Set(types.filter((type) => type.includes("_")).map((type) => type.split("_")[0] as string));
  return firsts.size === 1 ? ([...firsts][0] as string) : name;
}

export const withoutPrefix = (type: string, prefix: string): string =>
  (type.startsWith(prefix) && type.slice(prefix.length).replace(/^_+/, "")) || type;

/** The types by their tokens: `aws_s3_bucket` is `aws:index/s3Bucket:S3Bucket`, and as a data source `getS3Bucket`. */
export function tokensOf(
  name: string,
  prefix: string,
  types: readonly string[],
  verb: "" | "get",
): Map<string, string> {
  const tokens = new Map<string, string>();
  const taken = new Set<string>();
  for (const type of [...types].sort()) {
    const bare = withoutPrefix(type, prefix);
    // A resource cannot have the name of the provider's own type.
    const wanted = (verb + pascalCase(bare === "provider" && !verb ? `${name}_provider` : bare)).replace(
      /^(\d)(.?)/,
      (_, digit: string, next: string) => DIGITS[Number(digit)] + next.toUpperCase(),
    );
    let member = wanted;
    for (let variant = 2; taken.has(member.toLowerCase()); variant++) member = `${wanted}V${variant}`;
    taken.add(member.toLowerCase());
    tokens.set(`${name}:index/${member.replace(/^./, (first) => first.toLowerCase())}:${member}`, type);
  }
  return tokens;
}

/** What a resource calls an attribute whose name Pulumi keeps for itself: `id`, `urn` or `pulumi`. */
export function reservedName(attribute: string, name: string, bareType: string, siblings: ReadonlySet<string>) {
  const provider = name.replaceAll("-", "_");
  const choices = new Map([
    ["id", [`${bareType}_id`, `${provider}_${bareType}_id`, "resource_id", `${provider}_id`]],
    ["urn", [`${name}_urn`]],
    ["pulumi", ["pulumi_info"]],
  ]);
  const free = choices.get(attribute)?.find((choice) => !siblings.has(choice));
  return free && camelCase(free);
}

export const snakeCase = (property: string): string =>
  property.replace(/[A-Z]/g, (letter, at: number) => (at > 0 ? "_" : "") + letter.toLowerCase());
