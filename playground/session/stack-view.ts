// What the page reads of a stack.
import type {
  Properties,
  SimulatedObject,
  SimulationSettings,
  Snapshot,
  Stack,
  StackSummary,
  UpdateSummary,
} from "stackstep";

/** Secrets are blinded. */
export interface StackView {
  readonly info: StackSummary;
  readonly snapshot: Snapshot;
  readonly config: Properties;
  readonly history: readonly UpdateSummary[];
  readonly objects: readonly SimulatedObject[] | undefined;
  readonly settings: SimulationSettings | undefined;
  /** Of a practice stack: the state with its secrets open, for a lesson to judge. */
  readonly revealed: Snapshot | undefined;
}

export async function readView(stack: Stack, practice = false): Promise<StackView> {
  const cloud = stack.mode === "simulated" ? stack.cloud : undefined;
  const [info, snapshot, config, history, objects, settings, revealed] = await Promise.all([
    stack.info(),
    stack.snapshot(),
    stack.getConfig(),
    stack.history(),
    cloud?.list(),
    cloud?.settings(),
    practice ? stack.snapshot({ showSecrets: true }) : undefined,
  ]);
  return { info, snapshot, config, history, objects, settings, revealed };
}

/** Differs if someone has done anything to the stack. */
export const signsOf = ({ info, config }: Pick<StackView, "info" | "config">): string =>
  JSON.stringify([info.revision, info.running?.since, info.orphans, info.unsaved, config]);

/** The objects that were made for a URN and that the state does not hold, which are all that could be adopted. */
export function unclaimedObjects({ objects = [], snapshot }: StackView, urn: string): SimulatedObject[] {
  const held = new Set(snapshot.resources.flatMap(({ id, pendingReplacement }) => (pendingReplacement ? [] : id)));
  return objects.filter((object) => object.urn === urn && !held.has(object.id));
}
