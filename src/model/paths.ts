// Paths to a value inside a resource's properties.
import { StackstepError } from "./errors.ts";
import { isArray, isObject, isSecret, own, type Value } from "./values.ts";

/** Keys and indexes from a resource's top-level properties down. The key `*` is a wildcard. */
export type PropertyPath = readonly (string | number)[];

/** Parses Pulumi's path syntax: `tags.name`, `rules[0].port`, `labels["a.b"]`, `rules[*]`. */
export function parsePath(text: string): PropertyPath {
  const fail = (cause: string): never => {
    throw new StackstepError("invalid-argument", `${JSON.stringify(text)} is not a property path: ${cause}`);
  };
  const path: (string | number)[] = [];
  const segment = /\.?\["((?:\\"|[^"])*)"\]|\.?\[([^\]"]*)\]|\.?([^.[]+)/y;
  if (text.startsWith(".")) fail("it starts with a dot");
  while (segment.lastIndex < text.length) {
    const at = segment.lastIndex;
    const [, quoted, index, key] =
      segment.exec(text) ?? fail(`a name or a closing bracket is missing after character ${at + 1}`);
    if (quoted !== undefined) path.push(quoted.replaceAll('\\"', '"'));
    else if (index === undefined) path.push(key as string);
    else if (index === "*") path.push("*");
    else path.push(/^[+-]?\d+$/.test(index) ? Number(index) : fail(`[${index}] is neither an index nor a quoted key`));
  }
  return path;
}

export function formatPath(path: PropertyPath): string {
  let text = "";
  for (const key of path) {
    if (typeof key === "number") text += `[${key}]`;
    else if (/^[A-Za-z_]\w*$/.test(key)) text += text ? `.${key}` : key;
    else text += `["${key.replaceAll('"', '\\"')}"]`;
  }
  return text;
}

/** Providers name changed properties by path, but not all of them quote odd keys. */
export function parsePathOrKey(text: string): PropertyPath {
  try {
    return parsePath(text);
  } catch {
    return [text];
  }
}

/** The value at a path, looking through secrets. A value found inside a secret is returned as one. */
export function valueAt(root: Value | undefined, path: PropertyPath): Value | undefined {
  let value = root;
  for (const [i, key] of path.entries()) {
    if (isSecret(value)) {
      const inner = valueAt(value.value, path.slice(i));
      return inner === undefined || isSecret(inner) ? inner : { ...value, value: inner };
    }
    if (typeof key === "number") value = isArray(value) ? value[key] : undefined;
    else value = isObject(value) ? own(value, key) : undefined;
  }
  return value;
}

/** How many keys of a path can be followed before a value that `hides` the rest. */
export function depthUntil(root: Value, path: PropertyPath, hides: (value: Value | undefined) => boolean): number {
  let value: Value | undefined = root;
  for (const [depth, key] of path.entries()) {
    if (hides(value)) return depth;
    value = valueAt(value, [key]);
  }
  return path.length;
}

/** Whether `path` is `pattern` or lies under it. */
export const pathContains = (pattern: PropertyPath, path: PropertyPath): boolean =>
  pattern.length <= path.length && pattern.every((key, i) => key === "*" || key === path[i]);
