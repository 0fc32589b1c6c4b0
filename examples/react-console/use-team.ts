import { useEffect, useState } from "react";
import type { EngineEvent, Properties, Stack, StackSummary, UpdateSummary } from "stackstep";

export interface Team {
  readonly info?: StackSummary;
  readonly config?: Properties;
  readonly history?: readonly UpdateSummary[];
  /** Of the run that a teammate began last. */
  readonly events?: readonly EngineEvent[];
  readonly error?: string | undefined;
}

const LOOK_MS = 1500;

/** What the team has done to a stack and is doing to it, as React state. */
export function useTeam(stack: Stack): Team {
  const [team, setTeam] = useState<Team>({});

  useEffect(() => {
    const left = new AbortController();
    const update = (change: Team) => left.signal.aborted || setTeam((team) => ({ ...team, ...change }));
    const fail = (error: Error) => update({ error: error.message });

    function onEvent(event: EngineEvent) {
      setTeam(({ events = [], ...team }) => {
        const ended = events.at(-1)?.kind === "cancel";
        return { ...team, events: ended ? [event] : [...events, event] };
      });
    }

    // A lock sends no event, so the page looks for it.
    async function look() {
      if (left.signal.aborted) return;
      await Promise.all([stack.info(), stack.getConfig(), stack.history()]).then(
        ([info, config, history]) => update({ info, config, history, error: undefined }),
        fail,
      );
      setTimeout(look, LOOK_MS);
    }

    stack.watch(onEvent, left.signal).catch(fail);
    look();
    return () => left.abort();
  }, [stack]);

  return team;
}
