// The views of a session that Prototype and Learn both show, each wired to that session.
import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { keyed } from "lit/directives/keyed.js";
import type { EngineEvent, ResourceChange } from "stackstep";
import "stackstep/elements";
import type { AliasDetail, SelectDetail } from "stackstep/elements";
import { PROJECT_FILE } from "../editor/file-kinds.ts";
import { textOf, withText } from "../scene/draft.ts";
import { isTypeScript } from "../scene/program-text.ts";
import type { Run } from "../session/run.ts";
import type { Session } from "../session/session.ts";
import { attempt } from "../ui/notices.ts";
import { showPlace } from "./editor-view.ts";

/** Selects a step, and shows the line that declares it. */
const selectIn =
  (session: Session) =>
  ({ detail }: CustomEvent<SelectDetail>) => {
    session.select(detail.urn);
    const range = detail.change?.source?.range;
    if (range) showPlace(session, range);
  };

async function addAlias(session: Session, { change, alias }: AliasDetail) {
  const { draft } = session;
  const range = isTypeScript(draft) ? change.source?.range : undefined;
  const file = range?.file ?? PROJECT_FILE;
  const text = textOf(draft, file);
  const edit = range
    ? await (await (await import("../editor/typescript/client.ts")).languageService()).aliasEdit(text, range, alias)
    : (await import("stackstep/yaml")).addAlias(text, change.name, alias);
  if (!edit || draft.hosted || textOf(session.draft, file) !== text)
    throw new Error(`The editor's text does not declare ${change.name}. Add the alias where it is declared.`);
  session.edit(withText(session.draft, file, text.slice(0, edit.from) + edit.insert + text.slice(edit.to)));
}

/** `actionsFor` gives the buttons for the details of the selected resource. */
export function planView(session: Session, editable: boolean, actionsFor?: (change: ResourceChange) => unknown) {
  const { planner, selected } = session;
  const change = planner.changes.find(({ urn }) => urn === selected);
  const actions = change && actionsFor?.(change);
  return html`
    <stackstep-plan
      ?editable=${editable}
      .changes=${planner.changes}
      .diagnostics=${planner.result?.diagnostics}
      .selected=${selected}
      @stackstep-select=${selectIn(session)}
      @stackstep-alias=${({ detail }: CustomEvent<AliasDetail>) => attempt(() => addAlias(session, detail))}
    >
      ${actions ? html`<div slot="actions" class="row">${actions}</div>` : nothing}
    </stackstep-plan>
    ${planner.behind ? html`<p class="behind note">These steps are from before the errors.</p>` : nothing}
  `;
}

/** A run that died, or never began, sent no last event. Without one its rows would wait for ever. */
function eventsOf({ events, result }: Run): readonly EngineEvent[] {
  if (!result || result.preview || events.at(-1)?.kind === "cancel") return events;
  return [...events, { kind: "cancel", sequence: events.length, timestamp: 0 }];
}

/** With `upTo`, the run as it was after that many events. */
export function runView(session: Session, run: Run, upTo?: number) {
  // Only its result says why a run never began.
  const refusal = run.events.length === 0 && upTo === undefined ? run.result : undefined;
  const events = () => (upTo === undefined ? eventsOf(run) : run.events.slice(0, upTo));
  return keyed(
    run,
    html`<stackstep-plan
      .changes=${run.planned ?? refusal?.changes}
      .events=${guard([run.events, run.result, upTo], events)}
      .diagnostics=${refusal?.diagnostics}
      .selected=${session.selected}
      @stackstep-select=${selectIn(session)}
    ></stackstep-plan>`,
  );
}

export const graphView = (session: Session, changes: readonly ResourceChange[]) =>
  html`<stackstep-graph .changes=${changes} .selected=${session.selected} @stackstep-select=${selectIn(session)}></stackstep-graph>`;
