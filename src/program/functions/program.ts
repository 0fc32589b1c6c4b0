import type { ProgramInfo } from "../../api/operations.ts";
import { StackstepError } from "../../model/errors.ts";
import { STACK_TYPE } from "../../model/urn.ts";
import type { Program } from "../../ports/program.ts";
import { contextOf, registerOutputs } from "./context.ts";
import type { ProgramContext } from "./context-types.ts";
import type { ResourceNode } from "./node.ts";
import type { AnyResource } from "./option-types.ts";
import type { Run } from "./run.ts";
import { running, Work } from "./work.ts";

// biome-ignore lint/suspicious/noConfusingVoidType: a function with no return statement returns `void`.
type StackOutputs = Readonly<Record<string, unknown>> | AnyResource | void;

/** Makes a program of a function. What the function returns are the stack's outputs; if it throws, the run fails. */
export function defineProgram(
  body: (context: ProgramContext) => StackOutputs | Promise<StackOutputs>,
  /** What history calls it. */
  programInfo?: ProgramInfo,
): Program {
  const program: Program = async (monitor, info, signal) => {
    const identity = await monitor.registerResource({ type: STACK_TYPE, name: `${info.project}-${info.stack}` });
    const work = new Work();
    const run: Run = { monitor, info, signal, work, lacksSchema: new Map(), declared: 0, ended: false };
    const root: ResourceNode = {
      kind: "component",
      type: STACK_TYPE,
      order: 0,
      identity: Promise.resolve(identity),
      children: [],
      plugin: {},
      protect: undefined,
      providers: new Map(),
      transformations: [],
    };
    // The function may be waiting for something that never comes.
    const cancel = () => work.track(Promise.reject(new StackstepError("cancelled", "The run was cancelled")));
    signal.addEventListener("abort", cancel);
    running.add(work);
    try {
      if (signal.aborted) cancel();
      const outputs = (async () => body(contextOf(run, root)))();
      work.track(outputs);
      await work.finished();
      work.track(registerOutputs(run, root, await outputs, "the stack"));
      await work.finished();
    } finally {
      run.ended = true;
      running.delete(work);
      signal.removeEventListener("abort", cancel);
    }
    // Its hooks may use the monitor until the deletes are done.
    if (run.orders) await monitor.finish?.();
  };
  return Object.assign(program, programInfo && { programInfo });
}
