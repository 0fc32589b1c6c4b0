import { useState } from "react";
import type { ChangeOptions, EngineEvent, ResourceChange, RunResult } from "stackstep";

export interface Run {
  readonly status: string;
  readonly changes?: readonly ResourceChange[];
  readonly events?: readonly EngineEvent[];
  /** Present while the plan waits for an answer. */
  readonly decide?: ((approved: boolean) => void) | undefined;
  /** Present until the run ends. */
  readonly cancel?: (() => void) | undefined;
}

/** The latest run as React state, and a function that starts one. */
export function useRun(): [Run, (operation: (options: ChangeOptions) => Promise<RunResult>) => void] {
  const [run, setRun] = useState<Run>({ status: "" });
  const update = (change: Partial<Run>) => setRun((run) => ({ ...run, ...change }));

  async function start(operation: (options: ChangeOptions) => Promise<RunResult>) {
    const controller = new AbortController();
    const events: EngineEvent[] = [];
    let frame = 0;
    setRun({ status: "Planning…", cancel: () => controller.abort() });

    const status = await operation({
      signal: controller.signal,
      async approve({ changes }) {
        const approved = await new Promise<boolean>((decide) =>
          update({ status: "Review the plan.", changes, decide }),
        );
        update({ status: approved ? "Deploying…" : "", decide: undefined });
        return approved;
      },
      onEvent(event) {
        events.push(event);
        cancelAnimationFrame(frame);
        frame = requestAnimationFrame(() => update({ events: [...events] }));
      },
    }).then(
      ({ outputs }) => (outputs.address ? `Live at ${outputs.address}` : "Removed."),
      (error) => (error.code === "declined" ? "Nothing was changed." : error.message),
    );
    update({ status, decide: undefined, cancel: undefined });
  }

  return [run, start];
}
