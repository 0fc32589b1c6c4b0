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

/** Says so if the steps in view are not those of the program in the editor. A simulated stack soon plans again. */
function staleNote({ planner, simulated }: Session) {
  const text = planner.behind
    ? "These steps are from before the errors."
    : planner.stale && !simulated && "These steps are from before the last change. Press Preview for new ones.";
  return text ? html`<p class="behind note" role="status">${text}</p>` : nothing;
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
    ${staleNote(session)}
  `;
}

/** The plan that a run set out with. */
export const pastPlanView = (session: Session, { planned = [] }: Run) =>
  html`<div class="fill">
    <stackstep-plan .changes=${planned} .selected=${session.selected} @stackstep-select=${selectIn(session)}></stackstep-plan>
    <p class="behind note">${planned.length > 0 ? "The plan as it was when this run began." : "This run had no plan before it began."}</p>
  </div>`;

/** A run that died, or never began, sent no last event. Without one its rows would wait for ever. */
function eventsOf({ events, result }: Run): readonly EngineEvent[] {
  if (!result || result.preview || events.at(-1)?.kind === "cancel") return events;
  return [...events, { kind: "cancel", sequence: events.length, timestamp: 0 }];
}

const eventsUpTo = (run: Run, upTo: number | undefined) =>
  guard([run.events, run.result, upTo], () => (upTo === undefined ? eventsOf(run) : run.events.slice(0, upTo)));

/** With `upTo`, the run as it was after that many events. */
export function runView(session: Session, run: Run, upTo?: number) {
  // Only its result says why a run never began.
  const refusal = run.events.length === 0 && upTo === undefined ? run.result : undefined;
  return keyed(
    run,
    html`<stackstep-plan
      .changes=${refusal?.changes.length ? refusal.changes : run.planned}
      .events=${eventsUpTo(run, upTo)}
      .diagnostics=${refusal?.diagnostics}
      .selected=${session.selected}
      @stackstep-select=${selectIn(session)}
    ></stackstep-plan>`,
  );
}

/** Of the plan or, given a run, of how far that has come. */
export function graphView(session: Session, run?: Run, upTo?: number) {
  const changes = run ? (run.planned ?? run.result?.changes) : session.planner.changes;
  return html`<stackstep-graph
      .changes=${changes}
      .events=${run && eventsUpTo(run, upTo)}
      .selected=${session.selected}
      @stackstep-select=${selectIn(session)}
    ></stackstep-graph>
    ${run ? nothing : staleNote(session)}`;
}
