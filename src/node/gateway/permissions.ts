// What one user may do to which stack, by the host's word.
import type { StackRef } from "../../api/stack.ts";
import { labelOf } from "../../backend/errors.ts";
import { StackstepError } from "../../model/errors.ts";

export type StackAction = "read" | "preview" | "change" | "administer";
export type Authorize = (user: string, stack: StackRef, action: StackAction) => Promise<boolean> | boolean;

/** Asks the host each question once, so it must not outlive the request or the call that it serves. */
export function permissionsOf(user: string, authorize: Authorize = () => true) {
  const answers = new Map<string, Promise<boolean>>();

  async function ask(stack: StackRef, action: StackAction): Promise<boolean> {
    try {
      return (await authorize(user, stack, action)) === true;
    } catch {
      // The host's own error may tell of its database or its keys.
      throw new StackstepError("unauthorized", `The gateway's host could not check what ${user} may do`);
    }
  }

  function allows({ project, stack }: StackRef, action: StackAction): Promise<boolean> {
    // They come from a client, and a host would take a list for a name that it has no rule for.
    if (typeof project !== "string" || typeof stack !== "string") return Promise.resolve(false);
    const question = JSON.stringify([project, stack, action]);
    const answer = answers.get(question) ?? ask({ project, stack }, action);
    answers.set(question, answer);
    return answer;
  }

  return {
    user,
    allows,
    async require(stack: StackRef, action: StackAction): Promise<void> {
      if (await allows(stack, action)) return;
      throw new StackstepError("unauthorized", `${user} may not ${action} the stack ${labelOf(stack)}`);
    },
  };
}

export type Permissions = ReturnType<typeof permissionsOf>;
