// Makes the scene that a link carries, and holds its plan against the original's.
import {
  type Engine,
  type EngineEvent,
  isSecret,
  type Properties,
  type ResourceChange,
  type RunResult,
  type Stack,
  secret,
  type Value,
} from "stackstep";
import { isDeployment, readDeployment, sameProgram } from "../session/deployed-program.ts";
import { refOf } from "../session/names.ts";
import { programOptions } from "../session/operations.ts";
import { outcomeOf } from "../session/outcome.ts";
import type { Session } from "../session/session.ts";
import { type Draft, draftOf } from "./draft.ts";
import { isScalar, type Scalar } from "./placeholders.ts";
import type { Code } from "./project-secrets.ts";
import { captureScene, loadScene, type Scene } from "./scene.ts";
import { secretsIn, withoutSecrets } from "./secrets.ts";

/** A value that is computed from a secret can feed another resource, which takes one more round to follow. */
const MOST_ROUNDS = 6;
/** How far back the secrets that a program spelled out are looked for. */
const UPDATES_READ = 20;
/** Fewer are run again, since each run of a TypeScript program starts a sandbox. */
const PROGRAMS_RUN = 3;

export interface SharingTools {
  /** An empty engine in memory, in which copies are previewed. */
  readonly scratch: Engine;
  literalsOf(draft: Draft): Promise<Code | undefined>;
}

/** What a program gives a resource, and the outputs of the stack and its components, beside what the state has. Secrets are open. */
type Given = Map<string, { readonly before: Properties | undefined; readonly after: Properties }>;

async function givenBy({ scripts }: Session, stack: Stack, { yaml, files }: Draft): Promise<Given> {
  const given: Given = new Map();
  const onEvent = (event: EngineEvent) => {
    if (!("step" in event) || !event.step.new) return;
    const { urn, old, new: next } = event.step;
    if (event.kind === "resource-pre") given.set(`inputs ${urn}`, { before: old?.inputs, after: next.inputs });
    else if (!next.custom) given.set(`outputs ${urn}`, { before: old?.outputs, after: next.outputs });
  };
  // With no targets or policies, which would keep a part of the program from being seen.
  const whole = await programOptions(scripts, { yaml, files, placeholders: true });
  await outcomeOf(stack.preview({ ...whole, showSecrets: true, onEvent }), true);
  return given;
}

async function onCopy<T>({ scratch }: SharingTools, scene: Scene, use: (stack: Stack) => Promise<T>): Promise<T> {
  const stack = await loadScene(scratch, scene);
  return use(stack).finally(() => scratch.removeStack(refOf(stack), { force: true }));
}

const opened = (value: Value | undefined): Value | undefined => (isSecret(value) ? opened(value.value) : value);
const partOf = (value: Value | undefined, key: string) =>
  typeof value === "object" && value !== null && Object.hasOwn(value, key) ? (value as Properties)[key] : undefined;

/** Calls `visit` for each place where a copy's value differs from the original's, which shows that it comes from a secret. */
function eachDifference(
  sides: readonly (Value | undefined)[],
  keyInCopy: (key: string) => string,
  visit: (was: Value | undefined, is: Scalar, copied: Scalar) => void,
) {
  const [was, is, copied] = sides.map(opened);
  if (isScalar(is) && isScalar(copied) && is !== copied) visit(was, is, copied);
  if (typeof is !== "object" || is === null) return;
  // What a provider chooses, such as a name, differs by chance.
  const chosen = partOf(is, "__defaults");
  for (const key of Object.keys(is))
    if (!Array.isArray(chosen) || !chosen.includes(key))
      eachDifference(
        [partOf(was, key), partOf(is, key), partOf(copied, keyInCopy(key)) ?? partOf(copied, key)],
        keyInCopy,
        visit,
      );
}

interface Earlier {
  readonly program: Draft;
  readonly code: Code | undefined;
  readonly secrets: readonly Scalar[];
}

/** A secret that the program has changed or dropped may still be in the state or the cloud, where nothing marks it. */
async function earlierPrograms({ stack, view, draft }: Session, { literalsOf }: SharingTools): Promise<Earlier[]> {
  const earlier: Earlier[] = [];
  for (const update of view.history.filter(isDeployment).slice(0, UPDATES_READ)) {
    const { program } = await readDeployment(stack, update);
    if (!program || sameProgram(program, draft) || earlier.some((it) => sameProgram(it.program, program))) continue;
    try {
      const code = await literalsOf(program);
      earlier.push({ program, code, secrets: secretsIn(program, code) });
    } catch {
      // A program that does not parse put nothing in the state.
    }
  }
  return earlier;
}

/** What an earlier program computed from secrets. `scene` is the present one, with its secrets open. */
async function computedBy({ program, code }: Earlier, session: Session, tools: SharingTools, scene: Scene) {
  const { scene: hidden, hideKey } = withoutSecrets({ ...scene, ...program }, { code });
  // What is computed from a secret that has the engine's mark has the mark too.
  const isUnmarked = ([key, value]: [string, Value]) =>
    !isSecret(value) && JSON.stringify(value) !== JSON.stringify(hidden.config?.[key]);
  if (sameProgram(hidden, program) && !Object.entries(scene.config ?? {}).some(isUnmarked)) return [];
  const given = await givenBy(session, session.stack, program);
  const copied = await onCopy(tools, hidden, (copy) => givenBy(session, copy, hidden));
  const found: Scalar[] = [];
  for (const [key, { before, after }] of given)
    eachDifference([before, after, copied.get(key)?.after], hideKey, (was, is) =>
      found.push(is, ...(isScalar(was) ? [was] : [])),
    );
  return found;
}

/**
 * The scene with no secrets. `hidden` counts those that the program spelled out. What a program computes from a secret
 * is found by running it on the placeholders too, and the state is given what it then computes.
 */
export async function sceneToShare(session: Session, tools: SharingTools) {
  const { stack, draft, simulated } = session;
  const open = { showSecrets: true };
  const [original, snapshot, config, given, code, earlier] = await Promise.all([
    captureScene(stack, draft),
    stack.snapshot(open),
    stack.getConfig(open),
    // Sharing never calls a real provider, so there the state has to do.
    simulated ? givenBy(session, stack, draft) : (new Map() as Given),
    tools.literalsOf(draft),
    earlierPrograms(session, tools),
  ]);
  const computed = new Map<string, Scalar>();
  const former = new Set<Value>(earlier.flatMap(({ secrets }) => secrets));
  const hide = () =>
    withoutSecrets(original, { known: [snapshot, config, [...given.values()], secret([...former])], code, computed });

  let shared = hide();
  for (let round = 0, last = JSON.stringify(original); round < MOST_ROUNDS && original.state; round++) {
    if (JSON.stringify(shared.scene) === last) break;
    last = JSON.stringify(shared.scene);
    const { scene, hideKey } = shared;
    const copied = await onCopy(tools, scene, (copy) => givenBy(session, copy, scene));
    for (const [key, { before, after }] of given) {
      eachDifference([before, after, copied.get(key)?.after], hideKey, (was, is, instead) => {
        computed.set(String(is), instead);
        if (isScalar(was) && was !== is) former.add(was);
      });
    }
    shared = hide();
  }
  for (const program of original.state ? earlier.slice(0, PROGRAMS_RUN) : []) {
    for (const value of await computedBy(program, session, tools, original))
      if (!computed.has(String(value))) former.add(value);
  }
  return hide();
}

const stepOf = ({ op, status, certainty, diff, stateDiff = [] }: ResourceChange) =>
  JSON.stringify([
    op,
    status,
    certainty,
    [...(op === "update" || op === "replace" ? diff : []), ...stateDiff].map(({ path }) => path).sort(),
  ]);

/** Says how the plan of whoever opens `scene` differs from the session's. `undefined` if it does not. */
export async function planDifference(session: Session, tools: SharingTools, scene: Scene): Promise<string | undefined> {
  const planOf = async (stack: Stack, draft: Draft): Promise<RunResult> =>
    outcomeOf(stack.preview(await programOptions(session.scripts, draft)), true);
  const [ours, theirs] = await Promise.all([
    planOf(session.stack, session.draft),
    onCopy(tools, scene, (copy) => planOf(copy, draftOf(scene))),
  ]);
  const error = theirs.diagnostics.find(({ severity }) => severity === "error");
  if (ours.status === "succeeded" && error) return `Its preview fails: ${error.message}`;
  if (ours.status !== theirs.status) return "Its preview succeeds, and this one's fails.";
  const [here, there] = [ours, theirs].map(
    ({ changes }) => new Map(changes.map((change) => [change.urn, stepOf(change)])),
  );
  const differing = [...ours.changes, ...theirs.changes].filter(({ urn }) => here?.get(urn) !== there?.get(urn));
  const names = [...new Set(differing.map(({ name }) => `\`${name}\``))];
  if (names.length === 0) return undefined;
  return `It differs for ${names.slice(0, 5).join(", ")}${names.length > 5 ? ` and ${names.length - 5} more` : ""}.`;
}
