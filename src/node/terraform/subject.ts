// One resource as its provider is asked about it.
import { StackstepError } from "../../model/errors.ts";
import type { CheckFailure } from "../../model/goal.ts";
import { isObject, type Properties, type Value } from "../../model/values.ts";
import type { Answer, Client, Instance, Problem } from "./client.ts";
import { toConfig } from "./config.ts";
import type { Member } from "./package.ts";
import { refuse } from "./problems.ts";
import { fieldOf } from "./schema.ts";
import { fromOutputs } from "./stored.ts";

export interface Subject {
  readonly client: Client;
  readonly member: Member;
  /** Logs the warnings, and gives the errors. */
  review(problems: readonly Problem[]): CheckFailure[];
}

/** As Pulumi's bridge calls an object that has none. */
export const NO_ID = "missing ID";

/** The answer, unless it has errors. */
export async function sound<T extends Answer>({ review }: Subject, call: T | Promise<T>): Promise<T> {
  const answer = await call;
  refuse(review(answer.problems), "provider-failed");
  return answer;
}

export function configOf({ member }: Subject, inputs: Properties): Properties {
  const { config, failures } = toConfig(inputs, member.type);
  refuse(failures, "check-failed");
  return config;
}

/** Outputs that a person wrote may lack the ID, by which most providers find the object. */
export function withId({ type }: Member, state: Value, id: string): Value {
  const lacksId = isObject(state) && state.id === null && fieldOf(type, "id")?.type.kind === "string";
  return lacksId && id !== NO_ID ? { ...state, id } : state;
}

/** The object that `outputs` keep, under the schema that the provider has today. */
export async function priorOf(subject: Subject, id: string, outputs: Properties): Promise<Instance> {
  const { client, member } = subject;
  const stored = fromOutputs(outputs, member);
  if (stored.version > member.version) {
    const versions = `its state has version ${stored.version}, and this provider knows ${member.version}`;
    throw new StackstepError("provider-failed", `A newer provider wrote this ${member.name}: ${versions}`);
  }
  const { state } = await sound(subject, client.upgrade(member.name, stored.version, stored.state));
  if (state === null)
    throw new StackstepError("provider-failed", `The provider lost the state of ${member.name} in upgrading it`);
  return { state: withId(member, state, id), private: stored.private };
}
