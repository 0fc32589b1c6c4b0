// A program with its stack and its simulated cloud. Secrets in it are open, in their envelopes.
import {
  type Engine,
  isSecret,
  type Properties,
  type SimulatedObject,
  type SimulationSettings,
  type Stack,
  type StackRef,
} from "stackstep";
import { type Draft, draftOf } from "./draft.ts";

export interface Scene extends Draft, StackRef {
  readonly config?: Properties | undefined;
  /** A deployment, as `pulumi stack export --show-secrets` writes it. */
  readonly state?: Properties | undefined;
  readonly objects?: readonly SimulatedObject[] | undefined;
  readonly settings?: SimulationSettings | undefined;
}

/** Of a stack that holds real infrastructure, a scene takes the draft alone. */
export async function captureScene(stack: Stack, draft: Draft): Promise<Scene> {
  const program = { project: stack.project, stack: stack.stack, ...draftOf(draft) };
  if (stack.mode === "real" || (await stack.info()).previewOnly) return { ...program, placeholders: true };
  const open = { showSecrets: true };
  const [config, state, objects, settings] = await Promise.all([
    stack.getConfig(open),
    stack.export(open),
    stack.cloud.list(open),
    stack.cloud.settings(),
  ]);
  return { ...program, config, state: JSON.parse(state), objects, settings };
}

export async function setConfig(stack: Stack, config: Properties): Promise<void> {
  for (const [key, value] of Object.entries(config))
    await stack.setConfig(key, isSecret(value) ? value.value : value, { secret: isSecret(value) });
}

/** Makes a new simulated stack that holds the scene. It fails if the name is taken, so it never overwrites. */
export async function loadScene(engine: Engine, scene: Scene): Promise<Stack> {
  const name = { project: scene.project, stack: scene.stack };
  const stack = await engine.createStack({ ...name, mode: "simulated" });
  try {
    await setConfig(stack, scene.config ?? {});
    await Promise.all((scene.objects ?? []).map((object) => stack.cloud.put(object)));
    if (scene.settings) await stack.cloud.configure(scene.settings);
    if (scene.state) await stack.import(JSON.stringify(scene.state));
    return stack;
  } catch (error) {
    await engine.removeStack(name, { force: true });
    throw error;
  }
}

/** The same scene under another stack name. URNs hold the name, wherever in the scene they are. */
export function renameScene(scene: Scene, stack: string): Scene {
  const prefixOf = (name: string) => JSON.stringify(`urn:pulumi:${name}::${scene.project}::`).slice(1, -1);
  const rootOf = (name: string) => JSON.stringify(`pulumi:pulumi:Stack::${scene.project}-${name}`).slice(1);
  const text = JSON.stringify({ ...scene, stack })
    .replaceAll(prefixOf(scene.stack), () => prefixOf(stack))
    .replaceAll(rootOf(scene.stack), () => rootOf(stack));
  return JSON.parse(text);
}
