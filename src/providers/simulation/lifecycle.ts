// What becomes of objects when they are created, read, updated and deleted.
import { StackstepError } from "../../model/errors.ts";
import { packageOf } from "../../model/urn.ts";
import { deepEqual, own, type Properties } from "../../model/values.ts";
import type {
  CloudObject,
  CreateRequest,
  DeleteRequest,
  ReadObjectRequest,
  UpdateRequest,
} from "../../ports/provider.ts";
import { tokenKey } from "../schema/tokens.ts";
import { sameInput } from "./diff.ts";
import { nextId } from "./identity.ts";
import { nameProperty } from "./naming.ts";
import { outputsOf, updatedOutputs } from "./outputs.ts";
import type { Subject } from "./subject.ts";
import { admit, release, TEACHING_PACKAGE, withComputed } from "./teaching.ts";
import type { StoredObject, World } from "./world.ts";

/** In a preview, `id` is absent. */
export const freshOutputs = (subject: Subject, id: string | undefined, inputs: Properties): Properties =>
  withComputed(subject.token, outputsOf(subject, id, inputs));

export async function create(world: World, subject: Subject, { urn, inputs }: CreateRequest): Promise<CloudObject> {
  const id = nextId(world, subject, urn);
  const object = { id, type: subject.token, urn, inputs, outputs: freshOutputs(subject, id, inputs) };
  admit(world, object);
  await world.save(object);
  return { id, outputs: object.outputs };
}

/** A refresh says what the state believes. An import or a `get` does not. */
const isRefresh = ({ inputs, outputs }: ReadObjectRequest) =>
  inputs !== undefined && Object.keys(outputs ?? {}).length > 0;

/**
 * An object that this cloud has never seen was made elsewhere: it is as the state says or, for an import or a `get`,
 * made up. In `demo`, whose point is to behave as a cloud, nothing is made up.
 */
function assumed(subject: Subject, request: ReadObjectRequest): StoredObject | undefined {
  const { id, urn, inputs = {}, outputs = {} } = request;
  const base = { id, type: subject.token, assumed: true };
  const isStrict = packageOf(subject.token) === TEACHING_PACKAGE;
  // Adopting an interrupted create passes its inputs for outputs, and its ID is only the user's claim.
  if (isRefresh(request) && !(isStrict && deepEqual(inputs, outputs))) return { ...base, urn, inputs, outputs };
  if (isStrict) return undefined;
  const name = nameProperty(subject);
  const known = { ...(name === undefined ? {} : { [name]: id }), ...outputs, ...inputs };
  return { ...base, inputs, outputs: freshOutputs(subject, id, known), blank: Object.keys(inputs).length === 0 };
}

export function lookUp(world: World, subject: Subject, request: ReadObjectRequest): StoredObject | undefined {
  const found = world.find(subject.token, request.id);
  // A resource that is in the state may have changed its type through an alias.
  if (found && (isRefresh(request) || found.urn === request.urn || tokenKey(found.type) === tokenKey(subject.token))) {
    return found;
  }
  return world.isGone(subject.token, request.id) ? undefined : assumed(subject, request);
}

/** A refresh leaves the inputs as the program gave them, so the next plan can tell drift from an edit. */
export const answerRead = (object: StoredObject, request: ReadObjectRequest): CloudObject => ({
  id: object.id,
  outputs: object.outputs,
  inputs: isRefresh(request) ? request.inputs : object.inputs,
});

export function previewUpdate(world: World, subject: Subject, request: UpdateRequest): Properties {
  const old = { id: request.id, inputs: request.oldInputs, outputs: request.oldOutputs };
  const drifted = world.find(subject.token, request.id)?.drifted ?? [];
  return withComputed(subject.token, updatedOutputs(subject, old, request.news, drifted, request.ignoreChanges));
}

export async function update(world: World, subject: Subject, request: UpdateRequest): Promise<CloudObject> {
  const { id, urn, news, oldInputs, oldOutputs, ignoreChanges } = request;
  const type = subject.token;
  if (world.isGone(type, id)) {
    throw new StackstepError("provider-failed", `The object ${id} no longer exists. Refresh the stack to record that`);
  }
  const old: StoredObject = world.find(type, id) ?? { id, type, inputs: oldInputs, outputs: oldOutputs, assumed: true };
  const outputs = withComputed(type, updatedOutputs(subject, old, news, old.drifted ?? [], ignoreChanges));
  const drifted = (old.drifted ?? []).filter((key) => !sameInput(own(outputs, key), own(news, key)));
  const object = {
    id,
    type: old.assumed ? old.type : type,
    urn,
    inputs: news,
    outputs,
    ...(old.assumed ? { assumed: true } : {}),
    ...(drifted.length > 0 ? { drifted } : {}),
  };
  if (!old.assumed) admit(world, object);
  await world.save(object);
  return { id, outputs };
}

/** Deleting what is already gone succeeds, as it does with most real providers. */
export async function remove(world: World, subject: Subject, { id }: DeleteRequest): Promise<void> {
  const object = world.find(subject.token, id);
  if (object) release(world, object);
  if (!world.isGone(subject.token, id)) await world.remove(object ?? { id, type: subject.token, assumed: true });
}
