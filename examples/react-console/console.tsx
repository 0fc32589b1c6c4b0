import type { SubmitEvent } from "react";
import type { Stack } from "stackstep";
import type { StackstepPlan } from "stackstep/elements";
import { History, timeOf } from "./history.tsx";
import { DEFAULTS, program } from "./service.ts";
import { useRun } from "./use-run.ts";
import { useTeam } from "./use-team.ts";

declare module "react" {
  namespace JSX {
    interface IntrinsicElements {
      "stackstep-plan": Partial<Pick<StackstepPlan, "changes" | "events">>;
    }
  }
}

const USERS = { alice: "Alice", bob: "Bob", carol: "Carol (may not deploy)" };

export function Console({ stack, user }: { stack: Stack; user: string }) {
  const [{ status, changes, events, decide, cancel }, start] = useRun();
  const team = useTeam(stack);
  const { running } = team.info ?? {};
  const held = running?.holder === user ? undefined : running;
  const stored = (key: keyof typeof DEFAULTS) => String(team.config?.[`${stack.project}:${key}`] ?? DEFAULTS[key]);

  function deploy(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    // The team gets these values only if the plan is approved.
    const config = Object.fromEntries(Object.keys(DEFAULTS).map((key) => [key, String(form.get(key))]));
    start((options) => stack.up({ program, config, approveChangesOnly: true, ...options }));
  }

  return (
    <>
      <h1>Service console</h1>
      <nav aria-label="User">
        {Object.entries(USERS).map(([id, name]) => (
          <a key={id} href={`?user=${id}`} aria-current={id === user}>
            {name}
          </a>
        ))}
      </nav>
      {team.error && <p role="alert">{team.error}</p>}

      <form key={JSON.stringify(team.config)} onSubmit={deploy}>
        <fieldset disabled={!team.config || cancel !== undefined || held !== undefined}>
          <label>
            Domain <input name="domain" defaultValue={stored("domain")} required />
          </label>
          <label>
            Servers <input name="servers" type="number" defaultValue={stored("servers")} min={1} max={50} required />
          </label>
          <label>
            Size
            <select name="size" defaultValue={stored("size")}>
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
          {held ? `${held.holder} has held the stack since ${timeOf(held.since)}.` : status}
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
      {held && team.events && team.events.at(-1)?.kind !== "cancel" && <stackstep-plan events={team.events} />}
      {!held && changes && <stackstep-plan changes={changes} events={events} />}
      {team.history && <History updates={team.history} />}
    </>
  );
}
