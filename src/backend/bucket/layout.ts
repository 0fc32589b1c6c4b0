// Where a stack lies in a bucket: Pulumi's own places, and ours beside them. docs/teams.md says what each holds.
import type { StackRef } from "../../api/stack.ts";
import { StackstepError } from "../../model/errors.ts";

export const META = ".pulumi/meta.yaml";
export const META_TEXT = "version: 1\n";
export const STACKS = ".pulumi/stacks/";
/** Pulumi's rule for both names. It keeps a name within one part of a key. */
const NAME = /^(?!\.+$)[\w.-]{1,100}$/;

export const isStorable = ({ project, stack }: StackRef): boolean => NAME.test(project) && NAME.test(stack);

/** Numbers are padded, so that keys sort as the numbers do. */
export const numbered = (folder: string, number: number): string => folder + String(number).padStart(9, "0");

/** Each folder ends in a slash. */
export function layoutOf(ref: StackRef) {
  if (!isStorable(ref)) {
    const rule = "must be 1 to 100 letters, digits, hyphens, underscores or dots, and not dots alone";
    throw new StackstepError("invalid-argument", `In a bucket, the names of a project and a stack ${rule}`);
  }
  const path = `${ref.project}/${ref.stack}`;
  const own = `.pulumi/stackstep/${path}/`;
  return {
    /** Followed by `.gz` if it is compressed. */
    checkpoint: `${STACKS}${path}.json`,
    tags: `${STACKS}${path}.pulumi-tags`,
    history: `.pulumi/history/${path}/`,
    locks: `.pulumi/locks/organization/${path}/`,
    own,
    runs: `${own}runs/`,
    settings: `${own}settings`,
    updates: `${own}updates/`,
    cloud: `${own}cloud/`,
    orphans: `${own}orphans`,
    lateOutcomes: `${own}late-outcomes/`,
    calls: `${own}calls/`,
    formerKeys: `${own}former-keys/`,
    probe: `${own}probe`,
  };
}

export type Layout = ReturnType<typeof layoutOf>;

const PARTS = [
  ["checkpoint", /^\.pulumi\/stacks\/([^/]+)\/([^/]+)\.json(?:\.gz|\.zst)?$/],
  ["tags", /^\.pulumi\/stacks\/([^/]+)\/([^/]+)\.pulumi-tags$/],
  ["history", /^\.pulumi\/history\/([^/]+)\/([^/]+)\//],
  ["locks", /^\.pulumi\/locks\/organization\/([^/]+)\/([^/]+)\//],
  ["own", /^\.pulumi\/stackstep\/([^/]+)\/([^/]+)\//],
] as const;

/** The stack that a key belongs to, or `undefined` if it is none of a stack's. */
export function ownerOf(key: string): (StackRef & { readonly part: (typeof PARTS)[number][0] }) | undefined {
  for (const [part, form] of PARTS) {
    const [, project = "", stack = ""] = form.exec(key) ?? [];
    if (isStorable({ project, stack })) return { project, stack, part };
  }
  return undefined;
}
