// What the playground keeps beside each stack, among the engine's encrypted drafts.
import { type Engine, type GatewayEndpoint, StackstepError } from "stackstep";
import type { Draft } from "../scene/draft.ts";
import type { StackKey } from "./names.ts";

const VERSION = 1;
const LAST_STACK = "playground/last";
const TRIAL_COPY = "playground/trial-copy";
const TEAM = "playground/team";

/** Where a real stack is connected, for display. Tokens and headers are kept by the engine, with the stack. */
export interface Endpoints {
  readonly gateway?: string | undefined;
  readonly providers?: Readonly<Record<string, string>> | undefined;
}

export interface StackDraft extends Draft {
  readonly endpoints?: Endpoints | undefined;
  /** Run the program that the gateway hosts, and not `yaml`. */
  readonly hosted?: boolean | undefined;
  /** Which, of the programs that it hosts by name. */
  readonly hostedName?: string | undefined;
  /** The program came in a link. As code, it runs on a real stack only once the user has made this `false`. */
  readonly fromLink?: boolean | undefined;
  /** The stack's own Pulumi.yaml, while the editor holds another project's. */
  readonly displaced?: string | undefined;
  /** Of a team's stack: when the last deployment that this draft knows of began. */
  readonly base?: string | undefined;
  /** Of a team's stack: the program has been changed here since it was deployed. */
  readonly edited?: boolean | undefined;
}

/** What a gateway's link is traded for. */
export interface Invitation {
  readonly gateway: GatewayEndpoint;
  /** The gateway hosts a program. */
  readonly program?: boolean | undefined;
  readonly project?: string | undefined;
  /** A program to start from. */
  readonly yaml?: string | undefined;
  readonly programs?: readonly { readonly name: string; readonly project: string }[] | undefined;
  /** What locks and history call this browser's user. */
  readonly user?: string | undefined;
  /** The URL of the bucket that it serves. */
  readonly backend?: string | undefined;
}

export interface TeamAccess extends Invitation {
  readonly backend: string;
}

const keyOf = (part: "draft" | "files", { project, stack, backend }: StackKey) =>
  `${backend ? `${TEAM}/${encodeURIComponent(backend)}` : "playground"}/${part}/${project}/${stack}`;

/** `stamp` is new at each write, so that a tab can tell whether another has written. */
async function readRecord<T>(engine: Engine, key: string): Promise<{ value?: T; stamp?: string }> {
  const record = JSON.parse((await engine.getDraft(key)) ?? "{}");
  if (record.version > VERSION)
    throw new StackstepError("newer-format", "A newer playground saved this draft. Open it there.");
  return record;
}

const read = async <T>(engine: Engine, key: string) => (await readRecord<T>(engine, key)).value;

const write = (engine: Engine, key: string, value: unknown, stamp?: string) =>
  engine.setDraft(key, value === undefined ? undefined : JSON.stringify({ version: VERSION, value, stamp }));

export const readLastStack = (engine: Engine) => read<StackKey>(engine, LAST_STACK);
export const writeLastStack = (engine: Engine, { project, stack, backend }: StackKey) =>
  write(engine, LAST_STACK, { project, stack, backend });

export const readTeam = (engine: Engine) => read<TeamAccess>(engine, TEAM);
export const writeTeam = (engine: Engine, team: TeamAccess | undefined) => write(engine, TEAM, team);

export async function readDraft(engine: Engine, stack: StackKey): Promise<StackDraft | undefined> {
  const [draft, files] = await Promise.all([
    read<StackDraft>(engine, keyOf("draft", stack)),
    read<Draft["files"]>(engine, keyOf("files", stack)),
  ]);
  return draft && { ...draft, files };
}

export const readStamp = async (engine: Engine, stack: StackKey) =>
  (await readRecord(engine, keyOf("draft", stack))).stamp;

/**
 * The files are kept apart and written only if they differ from `before`'s, so that typing writes little. Resolves to
 * the draft's new stamp.
 */
export async function writeDraft(engine: Engine, stack: StackKey, draft?: StackDraft, before?: Draft): Promise<string> {
  const stamp = crypto.randomUUID();
  if (!before || draft?.files !== before.files) await write(engine, keyOf("files", stack), draft?.files);
  await write(engine, keyOf("draft", stack), draft && { ...draft, files: undefined }, stamp);
  return stamp;
}

/** For a stack that is about to be renamed or moved, which a full disk would then part from its draft. */
export async function requireRoomForCopy(engine: Engine, stack: StackKey): Promise<void> {
  await write(engine, TRIAL_COPY, await readDraft(engine, stack));
  await write(engine, TRIAL_COPY, undefined);
}
