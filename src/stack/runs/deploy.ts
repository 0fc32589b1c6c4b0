// One pass of the deployment engine over a stack: a preview, or the run itself.
import type { OperationOptions } from "../../api/operations.ts";
import type { Settings } from "../../backend/port.ts";
import { runDeployment } from "../../engine/deployment.ts";
import type { EngineEvent } from "../../model/events.ts";
import type { Snapshot } from "../../model/resource.ts";
import type { RunResult } from "../../model/run.ts";
import type { Journal } from "../../ports/journal.ts";
import type { Cancellation } from "../lifetime.ts";
import type { Selection } from "../workspace.ts";
import { type Task, withPrepared } from "./prepare.ts";

export interface Pass {
  readonly task: Task;
  readonly settings: Settings;
  readonly snapshot: Snapshot;
  readonly options: OperationOptions;
  readonly cancel: Cancellation;
  /** Absent for a preview. */
  readonly journal?: Journal | undefined;
}

export function deploy(selection: Selection, pass: Pass): Promise<RunResult> {
  const { snapshot, journal, cancel } = pass;
  const { onEvent, inspect, signal: _, ...options } = pass.options;
  const abandoned = () => !journal && cancel.signal.aborted;
  return withPrepared(selection, { ...pass, preview: !journal }, async (prepared) => {
    const listener = onEvent && ((event: EngineEvent) => abandoned() || onEvent(event));
    const request = { ...prepared, snapshot, journal, options, signal: cancel.signal, onEvent: listener };
    const { snapshot: _, ...result } = await runDeployment(
      inspect ? (await import("./inspect.ts")).inspected(request, inspect, cancel.stopper) : request,
    );
    return result;
  });
}
