// Pairs the members of a released union with those of today's. A type that is no union is its own only member.
import { type Checker, SymbolFlags, type Type, TypeFlags } from "typescript/sync";

export const variantsOf = (type: Type): readonly Type[] => (type.isUnionType() ? type.getTypes() : [type]);

export const isStructured = (type: Type): boolean => type.isObjectType() || type.isIntersectionType();

const isCallable = (type: Type) => type.getCallSignatures().length > 0;

export const nameOf = (type: Type): string | undefined => {
  const name = (type.getAliasSymbol() ?? type.getSymbol())?.name;
  return name?.startsWith("__") ? undefined : name;
};

/** Each question to the checker is a call to another process. */
const knownTags = new WeakMap<Type, Map<string, string[]>>();

/** The fields that tell an object from the others in its union, such as `kind`, with the values that each can have. */
function tagsOf(checker: Checker, type: Type): Map<string, string[]> {
  const tags = knownTags.get(type) ?? new Map<string, string[]>();
  if (knownTags.has(type)) return tags;
  knownTags.set(type, tags);
  for (const field of isStructured(type) ? type.getProperties() : []) {
    if (field.flags & SymbolFlags.Method) continue;
    const values = variantsOf(checker.getTypeOfSymbol(field));
    if (values.every((value) => value.isStringLiteralType())) {
      tags.set(
        field.name,
        values.map(({ value }) => value),
      );
    }
  }
  return tags;
}

/** The candidate that `old` has become, if any. */
export function successorOf(checker: Checker, old: Type, candidates: readonly Type[]): Type | undefined {
  if (candidates.includes(old)) return old;
  if (!isStructured(old))
    return candidates.find((next) => old.flags & TypeFlags.Instantiable && next.flags === old.flags);

  const objects = candidates.filter((next) => isStructured(next) && isCallable(next) === isCallable(old));
  if (candidates.length === 1) return objects[0];

  const tags = [...tagsOf(checker, old)];
  const hasSameTags = (next: Type) => {
    const nextTags = tagsOf(checker, next);
    return tags.every(([name, values]) => nextTags.get(name)?.some((value) => values.includes(value)) ?? true);
  };
  const fields = new Set(old.getProperties().map(({ name }) => name));
  const likeness = (next: Type) => {
    if (nameOf(old) && nameOf(old) === nameOf(next)) return Number.MAX_SAFE_INTEGER;
    const shared = next.getProperties().filter(({ name }) => fields.has(name)).length;
    return 2 * shared - next.getProperties().length;
  };
  return objects.filter(hasSameTags).sort((a, b) => likeness(b) - likeness(a))[0];
}

/** Hosts are told to expect new codes and kinds: a new string among strings, or a new tag among tagged objects. */
export function isNewKind(checker: Checker, added: Type, old: readonly Type[]): boolean {
  if (added.isStringLiteralType()) return old.some((type) => type.isStringLiteralType());
  const objects = old.filter(isStructured).map((type) => tagsOf(checker, type));
  return objects.length > 0 && [...tagsOf(checker, added).keys()].some((tag) => objects.every((tags) => tags.has(tag)));
}
