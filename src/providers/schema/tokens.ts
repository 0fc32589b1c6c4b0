// The spellings and parts of a token.
import type { PackageSchema } from "../../ports/packages.ts";

/**
 * What the short and long forms of a token share: `aws:s3:Bucket` and `aws:s3/bucket:Bucket` have one key, as do
 * `random:RandomPet` and `random:index/randomPet:RandomPet`.
 */
export function tokenKey(token: string): string {
  const parts = token.toLowerCase().split(":");
  if (parts.length === 2) return `${parts[0]}:index:${parts[1]}`;
  const [name, module, member] = parts;
  if (parts.length === 3 && module?.endsWith(`/${member}`)) {
    return `${name}:${module.slice(0, module.lastIndexOf("/"))}:${member}`;
  }
  return parts.join(":");
}

/** `Bucket`, for `aws:s3/bucket:Bucket`. */
export const memberName = (token: string): string => token.slice(token.lastIndexOf(":") + 1);

/** Functions that Kubernetes' SDK calls, and its schema does not list. */
export const READS_MANIFESTS = /^kubernetes:(yaml:decode|helm:template|kustomize:directory)$/;

/** Whether the token would be in the schema if it were right. Anyone can add API groups to Kubernetes. */
export function claimsToList(schema: PackageSchema, token: string): boolean {
  if (READS_MANIFESTS.test(token)) return false;
  const group = /^kubernetes:[^:/]*\.[^:/]*/.exec(token)?.[0];
  return (
    !group || schema.resourceTokens().some((known) => known.startsWith(`${group}/`) && token.startsWith(`${group}/`))
  );
}
