// The tokens and versions that a program writes, and the other spellings of a token.
import { isProviderType } from "../../model/urn.ts";
import { fullVersion } from "../../model/versions.ts";
import { readText } from "./fields.ts";
import type { Problems, Span } from "./problems.ts";
import type { Node } from "./syntax.ts";

export const STACK_REFERENCE = "pulumi:pulumi:StackReference";

/** A type or function token as the program writes it. */
export interface Token extends Span {
  readonly text: string;
}

export function readToken(node: Node | undefined, field: string, problems: Problems): Token | undefined {
  const text = readText(node, `\`${field}\``, problems);
  if (!node || text === undefined) return undefined;
  if (/^[^:\s$]+(:[^:\s$]+){1,2}$/.test(text)) return { text, start: node.start, end: node.end };
  problems.error(node, `\`${text}\` is not a token of the form package:module:Name or package:Name`);
  return undefined;
}

/** As a full semantic version: `v4.1` is `4.1.0`. */
export function readVersion(node: Node | undefined, problems: Problems): string | undefined {
  const text = readText(node, "`version`", problems);
  if (!node || !text) return undefined;
  const version = fullVersion(text);
  if (!version) problems.error(node, `\`${text}\` is not a version such as 4.16.0`);
  return version;
}

/** `random:RandomPet` is `random:index:RandomPet`. */
export const withModule = (token: string): string => token.replace(/^([^:]+):([^:]+)$/, "$1:index:$2");

/** The form that providers built on Terraform use: `aws:s3:Bucket` is `aws:s3/bucket:Bucket`. */
export function bridgedToken(token: string): string {
  const [name, module, member] = withModule(token).split(":") as [string, string, string];
  if (module.includes("/") || name === "pulumi") return token;
  return `${name}:${module}/${member[0]?.toLowerCase()}${member.slice(1)}:${member}`;
}

/** The shortest way to write a token. */
export function shortToken(token: string): string {
  if (isProviderType(token)) return token;
  const [name, module = "", member = ""] = token.split(":");
  const repeated = module.toLowerCase().endsWith(`/${member.toLowerCase()}`);
  const folder = repeated ? module.slice(0, -member.length - 1) : module;
  return folder === "index" ? `${name}:${member}` : `${name}:${folder}:${member}`;
}
