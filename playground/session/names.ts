// The short names of stacks and resources.
import { parseUrn, type StackRef } from "stackstep";

export const stackName = ({ project, stack }: StackRef): string => `${project}/${stack}`;
export const sameStack = (a: StackRef, b: StackRef): boolean => a.project === b.project && a.stack === b.stack;

/** A target may be a pattern and not a whole URN. It is then shown as it is. */
export const nameOf = (urn: string): string => (urn.split("::").length < 4 ? urn : parseUrn(urn).name);
