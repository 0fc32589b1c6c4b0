// Writes changed values into a YAML file. Whatever did not change, at any depth, stays as it was written.
import { isAlias, isMap, isNode, isSeq, type Node, Pair, Scalar, visit, YAMLMap, YAMLSeq } from "yaml";
import { deepEqual, isArray, isObject, isPlainObject, own, type Properties, type Value } from "../model/values.ts";
import { plainScalar } from "./yaml-scalars.ts";
import { isMerge, type Tree } from "./yaml-tree.ts";

/** `old` and `next` are compared, and `written` is `next` as the file holds it. */
interface Change<T> {
  readonly old: T | undefined;
  readonly next: T;
  readonly written: T;
}

/** Text that one YAML version or another takes for a boolean, a date, a time or a merge. */
const MISTAKABLE = /^(y|n|yes|no|on|off|<<|[\d.+-][\d_:.-]*|\d{4}-\d\d?-\d\d?[t ].*)$/i;

export function nodeOf(value: Value): Node {
  if (isArray(value)) return Object.assign(new YAMLSeq(), { items: value.map(nodeOf) });
  if (isObject(value)) {
    const items = Object.entries(value).map(([key, member]) => new Pair(nodeOf(key), nodeOf(member)));
    return Object.assign(new YAMLMap(), { items });
  }
  const node = new Scalar(String(value));
  if (typeof value === "string" && (plainScalar(value) !== value || MISTAKABLE.test(value))) node.type = "QUOTE_DOUBLE";
  return node;
}

/** The old node is never changed, and the new one has no anchor, since an alias may stand for the old. */
function inPlaceOf<T extends Node>(old: unknown, node: T): T {
  if (!isNode(old)) return node;
  const { comment, commentBefore, spaceBefore } = old;
  const flow = (isMap(old) || isSeq(old)) && old.items.length > 0 && old.flow;
  return Object.assign(node, { comment, commentBefore, spaceBefore }, flow && { flow });
}

function edited(tree: Tree, node: unknown, { old, next, written }: Change<Value>): unknown {
  if (deepEqual(old, next)) return node;
  if (isPlainObject(old) && isPlainObject(next))
    return editedMap(tree, node, { old, next, written: written as Properties });
  const list = isAlias(node) ? tree.targets.get(node) : node;
  if (!isSeq(list) || !isArray(old) || !isArray(next)) return inPlaceOf(node, nodeOf(written));
  const items = next.map((item, i) =>
    edited(tree, list.items[i], { old: old[i], next: item, written: (written as Value[])[i] as Value }),
  );
  return inPlaceOf(node, Object.assign(new YAMLSeq(), { items }));
}

/** `fullKey` gives the name that a key of the file has in the change. */
export function editedMap(tree: Tree, node: unknown, change: Change<Properties>, fullKey = (key: string) => key): Node {
  const { old, next, written } = change;
  const entries = new Map(Array.from(tree.entriesOf(node), ([key, pair]) => [fullKey(key), pair]));
  const ownPairs = new Set<Pair>(isMap(node) ? node.items : []);
  // A merge cannot leave a key out, so it gives way to the keys that remain.
  const losesKey = [...entries.keys()].some((key) => !Object.hasOwn(next, key));
  const merges = losesKey ? [] : [...ownPairs].filter(isMerge);
  const items = [...merges];
  for (const key of new Set([...entries.keys(), ...Object.keys(next)])) {
    if (!Object.hasOwn(next, key)) continue;
    const pair = entries.get(key);
    const part = { old: own(old, key), next: next[key] as Value, written: written[key] as Value };
    const value = pair ? edited(tree, pair.value, part) : nodeOf(part.written);
    const isMergedIn = pair && merges.length > 0 && !ownPairs.has(pair) && value === pair.value;
    if (!isMergedIn) items.push(new Pair(pair?.key ?? nodeOf(key), value));
  }
  return inPlaceOf(node, Object.assign(new YAMLMap(), { items }));
}

export function writeTree({ document, targets }: Tree): string {
  const anchors = new Map<string, Node>();
  // An alias whose anchor was edited away takes the anchored node itself.
  visit(document, {
    Alias: (_, alias) => (anchors.get(alias.source) === targets.get(alias) ? undefined : targets.get(alias)),
    Value: (_, node) => void (node.anchor && anchors.set(node.anchor, node)),
  });
  return document.toString({ lineWidth: 0 });
}
