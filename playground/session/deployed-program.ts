// Keeps the draft of a team's stack abreast of what teammates deploy. An older program would undo their work.
import { fromUint8Array } from "js-base64";
import { decodeText, type Stack, type UpdateSummary, type YamlProgram } from "stackstep";
import type { Draft } from "../scene/draft.ts";
import type { StackDraft } from "./drafts.ts";

export interface Deployment {
  readonly update: UpdateSummary;
  /** Absent if history holds none, as when the Pulumi CLI made it, or if the stack has no key to encrypt it with. */
  readonly program: Draft | undefined;
}

const bytesOf = (file: string | Uint8Array) => (typeof file === "string" ? new TextEncoder().encode(file) : file);

export const draftOfProgram = ({ yaml, files = {}, placeholders }: YamlProgram): Draft => ({
  yaml: decodeText(yaml),
  files: Object.fromEntries(Object.entries(files).map(([path, file]) => [path, fromUint8Array(bytesOf(file))])),
  placeholders,
});

export const isDeployment = ({ kind, status }: UpdateSummary): boolean => kind === "update" && status !== "running";

export const lastDeployed = (history: readonly UpdateSummary[]): UpdateSummary | undefined =>
  history.find(isDeployment);

export async function readDeployment(stack: Stack, update: UpdateSummary): Promise<Deployment> {
  const { program } = await stack.getUpdate(update.version);
  return { update, program: program && draftOfProgram(program) };
}

export function sameProgram(a: Draft, b: Draft): boolean {
  const files = Object.entries(a.files ?? {});
  if (a.yaml !== b.yaml || files.length !== Object.keys(b.files ?? {}).length) return false;
  return files.every(([path, content]) => b.files?.[path] === content);
}

export const isBlank = ({ yaml, hosted }: StackDraft): boolean => !hosted && yaml.trim() === "";

/** The change that puts a deployment's program in the editor. */
export const taking = ({ update, program }: Deployment): Partial<StackDraft> => ({
  ...program,
  hosted: false,
  base: update.started,
  edited: false,
});

/** The change to make unasked, or `undefined` if the user must choose. `ran` is given if this tab deployed it. */
export function following(
  draft: StackDraft,
  deployment: Deployment,
  ran: Draft | undefined,
): Partial<StackDraft> | undefined {
  const { program, update } = deployment;
  const base = update.started;
  if (ran) return { base, edited: !sameProgram(ran, draft) };
  if (!program) return draft.hosted || isBlank(draft) ? { base } : undefined;
  if (!draft.hosted && sameProgram(program, draft)) return { base, edited: false };
  return draft.edited && !isBlank(draft) ? undefined : taking(deployment);
}
