// Lets a host see, and hold up, each provider call and journal entry of a run.
import type { Inspection, OperationOptions } from "../../api/operations.ts";
import type { DeploymentRequest } from "../../engine/request.ts";
import { messageOf, StackstepError } from "../../model/errors.ts";
import type { JournalEntry } from "../../model/journal.ts";
import { isUrn, nameOf } from "../../model/urn.ts";
import { blind, type Properties, type Value } from "../../model/values.ts";
import type { Monitor } from "../../ports/program.ts";
import type { Provider } from "../../ports/provider.ts";
import { Redactor } from "../../secrets/redactor.ts";
import type { Stopper } from "../stopper.ts";
import { intercept } from "./intercept.ts";

const CALLS = new Set<unknown>([
  "checkConfig",
  "diffConfig",
  "configure",
  "check",
  "diff",
  "create",
  "read",
  "update",
  "delete",
  "invoke",
  "call",
  "construct",
] satisfies (keyof Provider)[]);

/** A hook that throws cancels the run. A cancelled run no longer waits for the hook. */
export function inspected(
  request: DeploymentRequest,
  inspect: NonNullable<OperationOptions["inspect"]>,
  stopper: Stopper,
): DeploymentRequest {
  const { program, journal, providers, snapshot, config } = request;
  const redactor = new Redactor();
  redactor.learn(config);
  for (const resource of [...snapshot.resources, ...snapshot.pending.map((pending) => pending.resource)])
    if (isUrn(resource.urn)) redactor.learnResource(nameOf(resource.urn), resource);
  let calls = 0;

  async function show(inspection: Inspection): Promise<void> {
    if (stopper.reason) return;
    try {
      await stopper.race(inspect(inspection));
    } catch (cause) {
      if (stopper.reason) return;
      const error = new StackstepError("cancelled", `The inspect hook failed: ${messageOf(cause)}`, { cause });
      stopper.stop(error);
    }
  }

  const learning = (monitor: Monitor): Monitor =>
    intercept(monitor, (name, method) => (...args: Parameters<Monitor["registerResource"]>) => {
      if (name === "registerResource" || name === "readResource") redactor.learnResource(args[0].name, args[0]);
      else redactor.learn(args);
      return (method as Monitor["registerResource"])(...args);
    });

  const watched = (provider: Provider): Provider =>
    intercept(provider, (method, send) => {
      if (!CALLS.has(method)) return undefined;
      return async (message: Properties, monitor?: Monitor, ...rest: unknown[]) => {
        const call = ++calls;
        const urn = typeof message.urn === "string" ? message.urn : "";
        await show({ kind: "call", call, method, urn, request: redactor.providerMessage(message, urn) });
        stopper.check();
        try {
          const args = monitor ? [message, learning(monitor), ...rest] : [message];
          const answer = (await send(...(args as never[]))) as Properties | undefined;
          await show({ kind: "answer", call, ...(answer && { answer: redactor.providerMessage(answer, urn) }) });
          return answer;
        } catch (error) {
          await show({ kind: "answer", call, error: redactor.scrub(messageOf(error)) });
          throw error;
        }
      };
    });

  return {
    ...request,
    program: program && ((monitor, run, signal) => program(learning(monitor), run, signal)),
    providers: {
      ...providers,
      load: async (plugin, run, log) => watched(await providers.load(plugin, run, log)),
    },
    journal: journal && {
      async append(entry) {
        redactor.learn(entry);
        await journal.append(entry);
        await show({ kind: "journal", entry: blind(entry as unknown as Value) as unknown as JournalEntry });
      },
    },
  };
}
