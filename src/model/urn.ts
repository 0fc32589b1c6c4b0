// A resource's URN, and the type tokens and provider references that go with it.
import { StackstepError } from "./errors.ts";

export const STACK_TYPE = "pulumi:pulumi:Stack";
export const PROVIDER_TYPE_PREFIX = "pulumi:providers:";
const PREFIX = "urn:pulumi:";

export interface UrnParts {
  readonly stack: string;
  readonly project: string;
  /** The types of the ancestors and the resource's own, joined by `$`. */
  readonly qualifiedType: string;
  readonly type: string;
  readonly name: string;
}

/** Where the first three `::` stand, if it is a URN. The name may hold more. */
function separators(text: string): [number, number, number] | undefined {
  const first = text.indexOf("::");
  const second = first < 0 ? -1 : text.indexOf("::", first + 2);
  const third = second < 0 ? -1 : text.indexOf("::", second + 2);
  return third > 0 && text.startsWith(PREFIX) ? [first, second, third] : undefined;
}

export const isUrn = (text: string): boolean => separators(text) !== undefined;

/** Gives its separators, for those who read it. */
export function checkUrn(urn: string): [number, number, number] {
  const found = separators(urn);
  if (found) return found;
  const form = "urn:pulumi:<stack>::<project>::<type>::<name>";
  throw new StackstepError("invalid-argument", `${JSON.stringify(urn)} is not a URN of the form ${form}`);
}

export function parseUrn(urn: string): UrnParts {
  const [first, second, third] = checkUrn(urn);
  const qualifiedType = urn.slice(second + 2, third);
  return {
    stack: urn.slice(PREFIX.length, first),
    project: urn.slice(first + 2, second),
    qualifiedType,
    type: qualifiedType.slice(qualifiedType.lastIndexOf("$") + 1),
    name: urn.slice(third + 2),
  };
}

export const formatUrn = (parts: Omit<UrnParts, "type">): string =>
  `${PREFIX}${parts.stack}::${parts.project}::${parts.qualifiedType}::${parts.name}`;

/** A child's URN carries its parent's types, except the root stack's. */
export function makeUrn(stack: string, project: string, type: string, name: string, parent?: string): string {
  const parentType = parent ? parseUrn(parent).qualifiedType : STACK_TYPE;
  return formatUrn({ stack, project, name, qualifiedType: parentType === STACK_TYPE ? type : `${parentType}$${type}` });
}

export const nameOf = (urn: string): string => parseUrn(urn).name;
export const typeOf = (urn: string): string => parseUrn(urn).type;

export const isProviderType = (type: string): boolean => type.startsWith(PROVIDER_TYPE_PREFIX);
/** The package that a type or function token belongs to, or that a provider type provides. */
export function packageOf(token: string): string {
  if (isProviderType(token)) return token.slice(PROVIDER_TYPE_PREFIX.length);
  const end = token.indexOf(":");
  return end < 0 ? token : token.slice(0, end);
}

export function isDefaultProvider(urn: string): boolean {
  if (!urn.includes(PROVIDER_TYPE_PREFIX) || !isUrn(urn)) return false;
  const { type, name } = parseUrn(urn);
  return isProviderType(type) && name.startsWith("default");
}

/** A resource names its provider as `<provider's URN>::<provider's ID>`. */
export const providerReference = (urn: string, id: string): string => `${urn}::${id}`;
export const providerUrnOf = (reference: string): string =>
  reference.slice(0, Math.max(0, reference.lastIndexOf("::")));
export const providerIdOf = (reference: string): string => reference.slice(reference.lastIndexOf("::") + 2);
