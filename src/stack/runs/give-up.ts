// A real provider's calls have no deadline, so a cancelled run gives up on those that change nothing.
import { stoppedError } from "../../engine/outcome.ts";
import type { Provider, ProviderHost } from "../../ports/provider.ts";
import type { Stopper } from "../stopper.ts";
import { intercept } from "./intercept.ts";

const GRACE_MS = 5000;
const QUESTIONS: readonly (keyof Provider)[] = [
  "checkConfig",
  "diffConfig",
  "configure",
  "check",
  "diff",
  "read",
  "invoke",
];

export function givingUp(host: ProviderHost, stopper: Stopper): ProviderHost {
  const untilGivenUp = (answer: unknown) =>
    new Promise((resolve, reject) => {
      let timer: ReturnType<typeof setTimeout> | undefined;
      const forget = stopper.onStop(() => (timer = setTimeout(() => reject(stoppedError()), GRACE_MS)));
      Promise.resolve(answer)
        .then(resolve, reject)
        .then(() => {
          forget();
          if (timer) clearTimeout(timer);
        });
    });

  return {
    ...host,
    load: async (plugin, run, log) =>
      intercept(await host.load(plugin, run, log), (name, ask) =>
        QUESTIONS.includes(name) ? (...args) => untilGivenUp(ask(...args)) : undefined,
      ),
  };
}
