import type { SubmitEvent } from "react";
import type { Stack } from "stackstep";
import type { StackstepPlan } from "stackstep/elements";
import { programOf } from "./service.ts";
import { useRun } from "./use-run.ts";

declare module "react" {
  namespace JSX {
    interface IntrinsicElements {
      "stackstep-plan": Partial<Pick<StackstepPlan, "changes" | "events">>;
    }
  }
}

export function Console({ stack }: { stack: Stack }) {
  const [{ status, changes, events, decide, cancel }, start] = useRun();

  function deploy(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const text = (name: string) => String(form.get(name));
    const program = programOf({ domain: text("domain"), servers: Number(text("servers")), size: text("size") });
    start((options) => stack.up({ program, ...options }));
  }

  return (
    <>
      <h1>Service console</h1>
      <form onSubmit={deploy}>
        <fieldset disabled={cancel !== undefined}>
          <label>
            Domain <input name="domain" defaultValue="shop" required />
          </label>
          <label>
            Servers <input name="servers" type="number" defaultValue={2} min={1} max={50} required />
          </label>
          <label>
            Size
            <select name="size">
              <option>small</option>
              <option>medium</option>
              <option>large</option>
            </select>
          </label>
          <button type="submit">Plan</button>
          <button type="button" onClick={() => start((options) => stack.destroy(options))}>
            Remove
          </button>
        </fieldset>
      </form>

      <div className="run">
        <p id="status" role="status">
          {status}
        </p>
        {decide && (
          <button type="button" onClick={() => decide(true)}>
            Approve
          </button>
        )}
        {cancel && (
          <button type="button" onClick={decide ? () => decide(false) : cancel}>
            Cancel
          </button>
        )}
      </div>
      {changes && <stackstep-plan changes={changes} events={events} />}
    </>
  );
}
