// Two state files as one backend, for a command that changes both.
import { labelOf } from "../../backend/errors.ts";
import { defineBackend, openBackend, type StackBackend } from "../../backend/handle.ts";
import { StackstepError } from "../../model/errors.ts";

/** A new stack goes into `second`. To list them fails unless `first` has a stack, of another name than `second`'s. */
export const pairOfFiles = (first: StackBackend, second: StackBackend): StackBackend =>
  defineBackend((context) => {
    const [one, other] = [openBackend(first, context), openBackend(second, context)];
    return {
      ...other,
      async list() {
        const [[source], rest] = [await one.list(), await other.list()];
        if (!source) throw new StackstepError("not-found", "The state has no resources");
        if (!rest.map(labelOf).includes(labelOf(source))) return [source, ...rest];
        const message = `Both files hold a stack named ${labelOf(source)}. Rename one first, with \`stackstep state move\``;
        throw new StackstepError("conflict", message);
      },
      open: async (ref, access) => (await one.open(ref, access)) ?? other.open(ref, access),
      close: () => one.close().then(other.close),
    };
  });
