// A client may send more calls that change nothing than `parallel`. Here they wait their turn.
import { stoppedError } from "../../engine/outcome.ts";
import { Limiter } from "../../engine/scheduling/limiter.ts";
import { cached } from "../../model/cached.ts";
import { isChanging, type ProviderMethod } from "./methods.ts";

/** As in the engine, planning has turns apart from steps. */
const QUEUE_OF: Partial<Record<ProviderMethod, string>> = {
  check: "planning",
  diff: "planning",
  read: "steps",
  create: "steps",
  update: "steps",
};

/** For one run: in its gateway, or in its client if the gateway is of version 1. */
export function createQueues() {
  const queues = new Map<string, Limiter>();
  let dropping = false;
  return {
    inTurn<T>(method: ProviderMethod, request: unknown, parallel: number, call: () => Promise<T>): Promise<T> {
      const name = QUEUE_OF[method];
      if (!name || isChanging(method, request)) return call();
      let hasWaited = false;
      // In JSON, no limit is `null`.
      const answer = cached(queues, name, () => new Limiter(parallel >= 1 ? parallel : Infinity)).run(async () => {
        if (hasWaited && dropping) throw stoppedError();
        return call();
      });
      hasWaited = true;
      return answer;
    },
    /** From now on, a call that had to wait is never made. */
    drop(): void {
      dropping = true;
    },
  };
}
