// The short names of stacks and resources.
import { parseUrn, type StackRef } from "stackstep";

/** A stack of this browser's or, with `backend`, of a team's. The two may have the same name. */
export interface StackKey extends StackRef {
  readonly backend?: string | undefined;
}

export const refOf = ({ project, stack }: StackRef): StackRef => ({ project, stack });
export const stackName = ({ project, stack }: StackRef): string => `${project}/${stack}`;
export const idOf = ({ backend, project, stack }: StackKey): string => JSON.stringify([backend, project, stack]);
export const sameStack = (a: StackRef, b: StackRef): boolean => a.project === b.project && a.stack === b.stack;
export const sameKey = (a: StackKey, b: StackKey): boolean => sameStack(a, b) && a.backend === b.backend;

/** For a question, in which the two must not be mistaken. */
export const fullName = (key: StackKey): string => `${key.backend ? "the team's " : ""}${stackName(key)}`;

/** A target may be a pattern and not a whole URN. It is then shown as it is. */
export const nameOf = (urn: string): string => (urn.split("::").length < 4 ? urn : parseUrn(urn).name);

export const STACK_TYPE = "pulumi:pulumi:Stack";

/** A config key with no namespace is the project's. */
export const fullKey = (project: string, key: string): string => (key.includes(":") ? key : `${project}:${key}`);
