// Two state files as one backend, for a command that changes both.
import { defineBackend, openBackend, type StackBackend } from "../../backend/handle.ts";

/** Their stacks must have different names. A new stack goes into `second`. */
export const pairOfFiles = (first: StackBackend, second: StackBackend): StackBackend =>
  defineBackend((context) => {
    const [one, other] = [openBackend(first, context), openBackend(second, context)];
    return {
      ...other,
      list: async (project) => [...(await one.list(project)), ...(await other.list(project))],
      open: async (ref, access) => (await one.open(ref, access)) ?? other.open(ref, access),
      close: () => one.close().then(other.close),
    };
  });
