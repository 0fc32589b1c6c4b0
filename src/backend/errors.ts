// The refusals that every backend words alike.
import type { StackRef } from "../api/stack.ts";
import { StackstepError } from "../model/errors.ts";
import type { Mode } from "./port.ts";

export const labelOf = ({ project, stack }: StackRef): string => `${project}/${stack}`;

export const noSuchStack = (ref: StackRef) => new StackstepError("not-found", `There is no stack ${labelOf(ref)}`);

export const stackGone = (ref: StackRef) =>
  new StackstepError("not-found", `The stack ${labelOf(ref)} has been renamed or removed`);

export const alreadyExists = (ref: StackRef) =>
  new StackstepError("already-exists", `The stack ${labelOf(ref)} already exists`);

export const changedMeanwhile = () =>
  new StackstepError("conflict", "Another writer has changed the stack since this change to it began");

export const waitCancelled = () =>
  new StackstepError("cancelled", "Cancelled while waiting for another operation to end");

export function requireMode(ref: StackRef, mode: Mode, wanted: Mode | undefined): void {
  if (mode === (wanted ?? mode)) return;
  const use = mode === "real" ? "be simulated" : "use real providers";
  const message = `The stack ${labelOf(ref)} is ${mode}, so it cannot ${use}. Use another stack`;
  throw new StackstepError("wrong-mode", message);
}

export function requireKeptUpdate(version: number, oldest: number, newest: number): void {
  if (Number.isInteger(version) && version >= oldest && version <= newest) return;
  const kept = newest < oldest ? "It has none" : `It keeps ${oldest} to ${newest}`;
  throw new StackstepError("not-found", `The stack's history has no update ${version}. ${kept}`);
}

export const noKey = () =>
  new StackstepError("passphrase-required", "A real stack cannot store a secret without a passphrase");

/** The state could not be saved, but nothing is only in memory: the backend has kept what the next run needs. */
export class KeptForLater extends StackstepError {}
