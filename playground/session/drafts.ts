// What the playground keeps beside each stack, among the engine's encrypted drafts.
import { type Engine, type StackRef, StackstepError } from "stackstep";
import type { Draft } from "../scene/draft.ts";

const VERSION = 1;
const LAST_STACK = "playground/last";

/** Where a real stack is connected, for display. Tokens and headers are kept by the engine, with the stack. */
export interface Endpoints {
  readonly gateway?: string | undefined;
  readonly providers?: Readonly<Record<string, string>> | undefined;
}

export interface StackDraft extends Draft {
  readonly endpoints?: Endpoints | undefined;
  /** Run the program that the gateway hosts, and not `yaml`. */
  readonly hosted?: boolean | undefined;
}

const keyOf = (part: "draft" | "files", { project, stack }: StackRef) => `playground/${part}/${project}/${stack}`;

async function read<T>(engine: Engine, key: string): Promise<T | undefined> {
  const text = await engine.getDraft(key);
  if (text === undefined) return undefined;
  const { version, value } = JSON.parse(text);
  if (version > VERSION)
    throw new StackstepError("newer-format", "A newer playground saved this draft. Open it there.");
  return value;
}

const write = (engine: Engine, key: string, value: unknown) =>
  engine.setDraft(key, value === undefined ? undefined : JSON.stringify({ version: VERSION, value }));

export const readLastStack = (engine: Engine) => read<StackRef>(engine, LAST_STACK);
export const writeLastStack = (engine: Engine, { project, stack }: StackRef) =>
  write(engine, LAST_STACK, { project, stack });

export async function readDraft(engine: Engine, stack: StackRef): Promise<StackDraft | undefined> {
  const [draft, files] = await Promise.all([
    read<StackDraft>(engine, keyOf("draft", stack)),
    read<Draft["files"]>(engine, keyOf("files", stack)),
  ]);
  return draft && { ...draft, files };
}

/** The files are kept apart and written only if they differ from `before`'s, so that typing writes little. */
export async function writeDraft(engine: Engine, stack: StackRef, draft?: StackDraft, before?: Draft): Promise<void> {
  if (!before || draft?.files !== before.files) await write(engine, keyOf("files", stack), draft?.files);
  await write(engine, keyOf("draft", stack), draft && { ...draft, files: undefined });
}
