// Turns a draft into the engine's operations.
import type { ChangeOptions, PolicyResource, ResourceChange, RunResult, Snapshot, Stack } from "stackstep";
import { ruleWatch } from "../policies/idle-rules.ts";
import { programOf, type RunChoices, runOptionsOf } from "../scene/draft.ts";
import { isTypeScript } from "../scene/program-text.ts";
import type { StackDraft } from "./drafts.ts";
import type { Scripts } from "./scripts.ts";

interface Runner {
  readonly stack: Stack;
  readonly scripts: Scripts;
}

/** What runs a draft, as options for a preview or an update. `see` is shown each resource that its policies are. */
export async function programOptions(scripts: Scripts, draft: StackDraft, see?: (resource: PolicyResource) => void) {
  const { hosted, hostedName, placeholders } = draft;
  const options = runOptionsOf(draft, see);
  if (hosted) return { ...options, program: { gateway: hostedName ?? (true as const) } };
  if (!isTypeScript(draft)) return { ...options, program: programOf(draft) };
  return { ...options, placeholders, program: await scripts.program(draft), programFiles: programOf(draft) };
}

/** With a warning for each policy rule that nothing in the program could break. */
export async function preview({ stack, scripts }: Runner, draft: StackDraft, signal?: AbortSignal): Promise<RunResult> {
  const watch = ruleWatch(draft.policies ?? []);
  const result = await stack.preview({ ...(await programOptions(scripts, draft, watch.see)), signal });
  return { ...result, diagnostics: [...result.diagnostics, ...watch.warnings()] };
}

const hasDeleteHooks = ({ extra }: Snapshot["resources"][number]) =>
  Object.entries(extra?.resourceHooks ?? {}).some(
    ([moment, names]) => moment.endsWith("Delete") && Array.isArray(names) && names.length > 0,
  );

function scopeOf(draft: StackDraft): RunChoices {
  const { targets, targetDependents, exclude, continueOnError, parallel } = runOptionsOf(draft);
  return { targets, targetDependents, exclude, continueOnError, parallel };
}

export const refresh = ({ stack }: Runner, draft: StackDraft, options: ChangeOptions): Promise<RunResult> =>
  stack.refresh({ ...scopeOf(draft), ...options });

export async function destroy({ stack, scripts }: Runner, draft: StackDraft, held: Snapshot, options: ChangeOptions) {
  if (!held.resources.some(hasDeleteHooks)) return stack.destroy({ ...scopeOf(draft), ...options });
  // A hook is the program's own code, so deleting a resource that has one needs the program.
  const { program } = await programOptions(scripts, draft);
  return stack.destroy({ ...scopeOf(draft), ...options, program, placeholders: draft.placeholders, runProgram: true });
}

/** A forced replacement is for one update: left on, it would replace the resource at each. It waits until that update. */
export function stillForced(forced: readonly string[], { status, changes }: RunResult): string[] {
  const byUrn = new Map<string, ResourceChange>(changes.map((change) => [change.urn, change]));
  return forced.filter((urn) => {
    const change = byUrn.get(urn);
    if (status === "succeeded") return change?.status === "skipped";
    return change?.status !== "done" || change.op === "same";
  });
}
