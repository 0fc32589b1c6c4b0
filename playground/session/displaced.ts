// Keeps a stack's own program while the editor holds another project's, so that it can be given back.
import { projectIn } from "../scene/program-text.ts";
import type { StackDraft } from "./drafts.ts";

/** What else changes in `draft` when its Pulumi.yaml becomes `next`. */
export function displacedBy(next: string | undefined, draft: StackDraft, project: string): Partial<StackDraft> {
  if (next === undefined) return {};
  const [was, is] = [projectIn(draft.yaml), projectIn(next)];
  if (is === project) return { displaced: undefined };
  // A program need not be named. But half a name, or an emptied editor, is on the way from one program to the next.
  const isOwn =
    was === project || (was === undefined && is !== undefined && !draft.displaced && draft.yaml.trim() !== "");
  return isOwn ? { displaced: draft.yaml } : {};
}
