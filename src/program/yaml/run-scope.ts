// Runs the declarations of a program or component, each as soon as those that it needs are done.
import { StackstepError } from "../../model/errors.ts";
import { mapValues, setOwn, type Value } from "../../model/values.ts";
import { referenceTo } from "./access.ts";
import { conform } from "./config.ts";
import type { ConfigDeclaration } from "./config-declarations.ts";
import { evaluate } from "./evaluate.ts";
import {
  Abandoned,
  checkAlone,
  checkSize,
  constant,
  type Evaluated,
  type Frame,
  fail,
  type Resource,
  settle,
} from "./frame.ts";
import { invoke } from "./invoke.ts";
import { withoutNulls } from "./properties.ts";
import { register } from "./register.ts";
import type { ResourceDeclaration } from "./resource-declarations.ts";
import type { Scope } from "./scope.ts";
import type { Declaration, VariableDeclaration } from "./template.ts";

async function evaluateVariable(variable: VariableDeclaration, frame: Frame): Promise<Evaluated> {
  const { value } = variable;
  const evaluated = await (value.kind === "invoke" ? invoke(value, frame, variable) : evaluate(value, frame));
  checkAlone(evaluated.value, variable.at, frame);
  return evaluated;
}

function conformed(declaration: ConfigDeclaration, given: Evaluated, what: string): Evaluated {
  const value = conform(declaration, given.value, { kind: "string" }, `${what} \`${declaration.name}\``);
  if (value !== undefined) return { ...given, value };
  throw new Abandoned();
}

async function evaluateDefault(declaration: ConfigDeclaration, frame: Frame): Promise<Evaluated> {
  const { computed, default: value, at, name } = declaration;
  if (!computed && value === undefined) fail(frame, at, `\`${frame.prefix.slice(0, -1)}\` lacks the input \`${name}\``);
  const given = computed ? await evaluate(computed, frame) : constant(value ?? null);
  checkSize(given.value, at, frame);
  return conformed(declaration, given, "The default of");
}

async function evaluateResource(declaration: ResourceDeclaration, frame: Frame): Promise<Evaluated> {
  const { run } = frame;
  const { resource, inputs } = await register(declaration, frame);
  const scope = declaration.type && run.catalog.get(declaration.type)?.scope;
  const prefix = `${frame.prefix}${declaration.logicalName}-`;
  const finished = scope ? await runComponent(scope, inputs, { ...frame, owner: resource, prefix }) : resource;
  run.resources.set(finished.urn, finished);
  return referenceTo(finished);
}

async function runComponent(scope: Scope, inputs: ReadonlyMap<string, Evaluated>, outer: Frame): Promise<Resource> {
  const frame: Frame = { ...outer, scope, values: new Map() };
  for (const input of scope.body.config) {
    const given = inputs.get(input.name);
    if (given && given.value !== null) frame.values.set(input, conformed(input, given, "The input"));
  }
  const outputs = await runScope(frame);
  const members = scope.body.resources.flatMap((child) => frame.values.get(child)?.reads.map(({ urn }) => urn) ?? []);
  return {
    ...frame.owner,
    outputs: mapValues(outputs, ({ value }) => value),
    sources: mapValues(outputs, ({ reads }) => reads),
    open: false,
    members,
  };
}

function evaluateDeclaration(declaration: Declaration, frame: Frame): Promise<Evaluated> {
  if (frame.run.signal.aborted) throw new StackstepError("cancelled", "The run was cancelled");
  if (declaration.kind === "resource") return evaluateResource(declaration, frame);
  return declaration.kind === "variable" ? evaluateVariable(declaration, frame) : evaluateDefault(declaration, frame);
}

/** Registers the outputs on the frame's owner, and resolves to them. */
export async function runScope(frame: Frame): Promise<Record<string, Evaluated>> {
  const { scope, values, run } = frame;
  const running = new Map<Declaration, Promise<void>>();
  for (const declaration of scope.declarations) {
    if (values.has(declaration)) continue;
    const needed = (scope.needs.get(declaration) ?? []).map((other) => running.get(other));
    const start = async () => void values.set(declaration, await evaluateDeclaration(declaration, frame));
    running.set(declaration, Promise.all(needed).then(start));
  }
  await settle([...running.values()]);

  const results = await settle(scope.body.outputs.map(({ value }) => evaluate(value, frame)));
  const outputs: Record<string, Evaluated> = {};
  const registered: Record<string, Value> = {};
  for (const [i, { name, at }] of scope.body.outputs.entries()) {
    const result = results[i] as Evaluated;
    const { unknown } = checkSize(result.value, at, frame);
    setOwn(outputs, name, result);
    // Outside a preview, only a resource that failed or was skipped leaves a value unknown.
    if (result.value !== null && (run.info.preview || !unknown)) setOwn(registered, name, withoutNulls(result.value));
  }
  await run.monitor.registerResourceOutputs(frame.owner.urn, registered);
  return outputs;
}
