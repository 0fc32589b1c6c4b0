// A backend as a host holds it. The port behind it is not part of the public API, so that it can grow.
import { StackstepError } from "../model/errors.ts";
import type { Backend, BackendContext } from "./port.ts";

/** Made by a function such as `stateFile`, to be given to `createEngine`. */
export interface StackBackend {
  readonly kind: "stack-backend";
}

const openers = new WeakMap<StackBackend, (context: BackendContext) => Backend>();

export function defineBackend(open: (context: BackendContext) => Backend): StackBackend {
  const handle: StackBackend = { kind: "stack-backend" };
  openers.set(handle, open);
  return handle;
}

export function openBackend(handle: StackBackend, context: BackendContext): Backend {
  const open = openers.get(handle);
  if (open) return open(context);
  throw new StackstepError(
    "invalid-argument",
    "backend must be a gateway's { url }, a URL, or made by a function such as stateFile",
  );
}
