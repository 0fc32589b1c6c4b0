// Create, Update and Delete as a plan and its apply.
import { StackstepError } from "../../model/errors.ts";
import {
  containsUnknown,
  deepEqual,
  mapChildren,
  own,
  type Properties,
  reveal,
  UNKNOWN,
  type Value,
} from "../../model/values.ts";
import { ignoreChanges } from "../../plan/ignore-changes.ts";
import {
  type CloudObject,
  type CreateRequest,
  type DeleteRequest,
  type DiffRequest,
  type DiffResult,
  InitFailedError,
  type UpdateRequest,
} from "../../ports/provider.ts";
import { type Instance, NO_INSTANCE, type Plan } from "./client.ts";
import { toConfig } from "./config.ts";
import { diffOf } from "./diff.ts";
import { errorsIn, failureText } from "./problems.ts";
import { childType, toProperties } from "./properties.ts";
import { idOf } from "./read.ts";
import { type Field, fieldOf, isInput, type Type } from "./schema.ts";
import { shownOutputs, toOutputs } from "./stored.ts";
import { configOf, NO_ID, priorOf, type Subject, sound } from "./subject.ts";
import { instanceWithTimeout, withTimeout, withTimeoutsOf } from "./timeouts.ts";
import { keepingUnset } from "./unset.ts";
import { byField } from "./values.ts";

/** Whether it has an unknown whose type Terraform would have told the provider, and which we can only guess. */
function hasUntypedUnknown(value: Value, type: Type): boolean {
  if (type.kind === "dynamic") return containsUnknown(value);
  if (value === null || typeof value !== "object") return false;
  return Object.entries(value).some(([key, part]) => hasUntypedUnknown(part, childType(type, key) as Type));
}

async function plan(subject: Subject, prior: Instance, config: Value): Promise<Plan> {
  const { name, type } = subject.member;
  const answer = await subject.client.plan(name, prior, config);
  const [error] = errorsIn(answer.problems);
  if (!error || !hasUntypedUnknown(config, type)) return sound(subject, answer);
  // Nothing with an unknown is applied, so a fault in the inputs is still found before a change.
  const summary = "The provider cannot plan this until its inputs are known, so it may do more than is shown";
  subject.review([{ severity: "warning", summary, detail: error.summary, path: [] }]);
  const given = ({ name }: Field) => own(config as Properties, name) ?? null;
  const state = byField(type, (field) => given(field) ?? (field.computed ? UNKNOWN : null));
  return { ...prior, state, problems: [], replacing: [] };
}

/** An apply that fails leaves unknowns behind. */
const settled = (value: Value): Value => (value === UNKNOWN ? null : mapChildren(value, settled));

/** Ignored paths take their values from the object, which may have drifted from the old inputs. */
function effectiveInputs({ member }: Subject, prior: Instance, request: DiffRequest): Properties {
  if (request.ignoreChanges.length === 0) return request.news;
  const olds = reveal(toProperties(prior.state, member.type, (field, value) => isInput(field) && value !== null));
  const news = reveal(request.news);
  // The object knows nothing of a write-only input.
  const unseen = member.type.fields.filter((field) => field.writeOnly);
  const known = { ...olds, ...Object.fromEntries(unseen.map(({ property }) => [property, news[property] ?? null])) };
  return ignoreChanges(news, known, request.ignoreChanges).inputs;
}

/**
 * After a failure, a provider may say that the object has all that was planned. Terraform finds out otherwise by reading
 * before every plan. Pulumi does not, so it is read here, and the next run's update does what is left.
 */
async function asItIs({ client, member }: Subject, claimed: Instance): Promise<Instance | undefined> {
  const found = await client.read(member.name, claimed).catch(() => undefined);
  return found?.state && errorsIn(found.problems).length === 0 ? found : undefined;
}

interface Change {
  readonly prior: Instance;
  readonly planned: Instance;
  readonly config: Value;
  /** Before a timeout was added. */
  readonly ownConfig: Value;
  readonly inputs: Properties;
  readonly timeout: number;
}

async function apply(subject: Subject, { prior, planned, config, ownConfig, inputs, timeout }: Change) {
  const { client, member } = subject;
  const answer = await client.apply(member.name, prior, planned, config, timeout);
  const errors = subject.review(answer.problems).map(failureText);
  const objectOf = (instance: Instance): CloudObject => {
    const outputs = toOutputs(withTimeoutsOf(ownConfig, instance, timeout), member, inputs);
    // Recovery tells a replacement from the object that it replaces by their IDs.
    const name = !fieldOf(member.type, "id") && typeof outputs.name === "string" && outputs.name;
    return { id: idOf(instance.state) ?? (name || NO_ID), outputs };
  };
  const isCreate = prior.state === null;
  if (answer.state === null) {
    // A stop cuts a request short, and the cloud may have taken it already.
    const isUnknown = isCreate && (errors.length === 0 || client.wasStopped());
    const message = errors.join("\n") || "The provider gave no object, and no error";
    throw new StackstepError(isUnknown ? "outcome-unknown" : "provider-failed", message);
  }
  const claimed = { ...answer, state: settled(answer.state) };
  if (errors.length === 0) return objectOf(claimed);
  const actual = await asItIs(subject, claimed);
  // It may never have come to be, or may not be visible yet. The next run looks again before it plans.
  if (!actual && isCreate) throw new InitFailedError({ ...objectOf(claimed), refreshBeforeUpdate: true }, errors);
  if (!actual || deepEqual(actual.state, prior.state)) throw new StackstepError("provider-failed", errors.join("\n"));
  throw new InitFailedError(objectOf(actual), errors);
}

export async function diff(subject: Subject, request: DiffRequest): Promise<DiffResult> {
  const prior = await priorOf(subject, request.id, request.oldOutputs);
  // A refresh asks about the old inputs, which no Check has seen under this provider. What does not fit is left out.
  const { config } = toConfig(effectiveInputs(subject, prior, request), subject.member.type);
  return diffOf(subject.member.type, prior.state, await plan(subject, prior, config), request);
}

export async function create(subject: Subject, { inputs, preview, timeout }: CreateRequest): Promise<CloudObject> {
  const ownConfig = configOf(subject, inputs);
  const config = withTimeout(subject, ownConfig, "create", timeout);
  const planned = await plan(subject, NO_INSTANCE, config);
  if (!preview) return apply(subject, { prior: NO_INSTANCE, planned, config, ownConfig, inputs, timeout });
  return { id: "", outputs: shownOutputs(withTimeoutsOf(ownConfig, planned, timeout).state, subject.member, inputs) };
}

/** `found` is the object as it has just been read, to plan from in place of the stored one. */
export async function update(
  subject: Subject,
  request: UpdateRequest,
  found?: Instance,
): Promise<{ outputs: Properties }> {
  const { news: inputs, preview, timeout } = request;
  const { client, member } = subject;
  const prior = found ?? (await priorOf(subject, request.id, request.oldOutputs));
  const ownConfig = configOf(subject, effectiveInputs(subject, prior, request));
  const ownPlan = await plan(subject, prior, ownConfig);
  if (preview) return { outputs: shownOutputs(ownPlan.state, member, inputs) };

  const { changes, replaces = [] } = diffOf(member.type, prior.state, ownPlan, request);
  // The engine updates an unhealthy object whether or not it differs, and a provider expects no such call.
  if (changes === "none" && found) return { outputs: toOutputs(found, member, inputs) };
  if (changes === "none") {
    // What is stored may only be what a failed create claimed.
    const actual = await sound(subject, client.read(member.name, prior));
    if (actual.state === null)
      throw new StackstepError("provider-failed", "The object does not exist. Refresh the stack to record that");
    return update(subject, request, { ...actual, state: keepingUnset(member.type, prior.state, actual.state) });
  }
  if (replaces.length > 0)
    throw new StackstepError("provider-failed", `The provider cannot change ${replaces.join(", ")} in place`);
  const config = withTimeout(subject, ownConfig, "update", timeout);
  const planned = config === ownConfig ? ownPlan : await plan(subject, prior, config);
  return { outputs: (await apply(subject, { prior, planned, config, ownConfig, inputs, timeout })).outputs };
}

export async function remove(subject: Subject, { id, oldOutputs, timeout }: DeleteRequest): Promise<void> {
  const { client, member } = subject;
  const prior = instanceWithTimeout(subject, await priorOf(subject, id, oldOutputs), "delete", timeout);
  const planned = await plan(subject, prior, null);
  const { state } = await sound(subject, client.apply(member.name, prior, planned, null, timeout));
  if (state !== null) throw new StackstepError("provider-failed", "The provider kept the object, and gave no error");
}
