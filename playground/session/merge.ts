// Joins what two tabs have each done to one draft.
import { PROJECT_FILE } from "../editor/file-kinds.ts";
import type { StackDraft } from "./drafts.ts";

type Fields = Readonly<Record<string, unknown>>;

const same = (a: unknown, b: unknown) => a === b || (typeof a === "object" && JSON.stringify(a) === JSON.stringify(b));
const fieldOf = (fields: Fields, key: string) => (Object.hasOwn(fields, key) ? fields[key] : undefined);

/** `mine` with each field that only `theirs` has changed. `both` decides one that both have. */
function mergeFields(
  sides: readonly (Fields | undefined)[],
  both: (key: string, values: unknown[]) => unknown,
): Fields {
  const [base = {}, mine = {}, theirs = {}] = sides;
  const taken = [...new Set([...Object.keys(base), ...Object.keys(theirs)])].flatMap((key) => {
    const values = [base, mine, theirs].map((side) => fieldOf(side, key));
    const [was, here, there] = values;
    if (same(there, was) || same(there, here)) return [];
    return [[key, same(here, was) ? there : both(key, values)] as const];
  });
  if (taken.length === 0) return mine;
  const merged = new Map([...Object.entries(mine), ...taken]);
  return Object.fromEntries([...merged].filter(([, value]) => value !== undefined));
}

/** `conflicts` names the work that both have changed, of which `winner` is kept. A setting is never worth a question. */
export function merge(base: StackDraft, mine: StackDraft, theirs: StackDraft, winner: "mine" | "theirs" = "mine") {
  const conflicts: string[] = [];
  const setting = (_key: string, [, here, there]: unknown[]) => (winner === "mine" ? here : there);
  const work = (name: string, values: unknown[]) => {
    conflicts.push(name);
    return setting(name, values);
  };
  const draft = mergeFields([base, mine, theirs] as object[] as Fields[], (key, values) => {
    if (key === "files" || key === "options") return mergeFields(values as Fields[], key === "files" ? work : setting);
    if (key === "yaml") return work(PROJECT_FILE, values);
    return key === "policies" ? work("the policies", values) : setting(key, values);
  });
  return { draft: draft as object as StackDraft, conflicts };
}
