// Lists the team's stacks and this browser's, with all that can be done to them.
import { html, nothing } from "lit";
import { until } from "lit/directives/until.js";
import type { StackSummary } from "stackstep";
import { fullName, type StackKey, sameKey, stackName } from "../session/names.ts";
import type { Session } from "../session/session.ts";
import { holderText } from "../session/update-words.ts";
import { askToJoin } from "../team/join-dialog.ts";
import type { Team } from "../team/team.ts";
import { troubleText } from "../team/team-banners.ts";
import { ask, closeDialog } from "../ui/dialog.ts";
import { type IconName, icon } from "../ui/icons.ts";
import { list } from "../ui/list.ts";
import { attempt, notice } from "../ui/notices.ts";
import { plural } from "../ui/values.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { askForNew, askForPassphrase, askForShared, askToMove, askToRemove, askToRename } from "./stack-questions.ts";

export const modeBadge = (mode: StackSummary["mode"]) =>
  mode === "real"
    ? html`<span class="badge mode real">${icon("bolt")}Real</span>`
    : html`<span class="badge mode info">${icon("flask")}Simulated</span>`;

export const placeBadge = ({ backend }: StackKey) =>
  backend
    ? html`<span class="badge place team">${icon("people")}Team</span>`
    : html`<span class="badge place">${icon("window")}This browser</span>`;

const then = (next: () => unknown) => (event: Event) => {
  closeDialog(event);
  void attempt(next);
};

const button = (label: string, next: () => unknown, sign?: IconName) =>
  html`<button type="button" class="small" @click=${then(next)}>${sign ? icon(sign) : nothing}${label}</button>`;

function row(workspace: Workspace, session: Session, summary: StackSummary & StackKey) {
  const { running, orphans } = summary;
  const open = sameKey(summary, session.key);
  const name = fullName(summary);
  return html`<div class="entry stack-entry">
      <button type="button" class="summary" aria-current=${open} @click=${then(() => open || workspace.select(summary))}>
        ${icon(open ? "check" : "next")}<span class="name">${stackName(summary)}</span>${modeBadge(summary.mode)}
        <span class="type grow">${plural(summary.resources, "resource")}</span>
      </button>
      <button type="button" class="quiet small" aria-label="Rename ${name}" @click=${then(() => askToRename(workspace, summary))}>
        Rename
      </button>
      <button type="button" class="quiet small" aria-label="Remove ${name}" @click=${then(() => askToRemove(workspace, summary))}>
        ${icon("trash")}
      </button>
    </div>
    ${running ? html`<p class="stack-note">${icon("lock")}${holderText(running)}</p>` : nothing}
    ${orphans?.length ? html`<p class="stack-note">${icon("warning")}${plural(orphans.length, "object")} to settle</p>` : nothing}
    ${open ? openStackTools(workspace, session) : nothing}`;
}

function openStackTools(workspace: Workspace, session: Session) {
  const { team, stored } = workspace;
  if (!stored) return nothing;
  const move = `Move to ${session.shared ? "this browser" : "the team"}…`;
  const protect = session.view.info.hasPassphrase ? "Change its passphrase…" : "Set a passphrase…";
  return html`<div class="row stack-actions">
    ${team ? button(move, () => askToMove(workspace, session, team)) : nothing}
    ${button(protect, () => askForPassphrase(workspace, session))}
  </div>`;
}

async function join(workspace: Workspace) {
  if (await askToJoin(workspace)) await showStacksDialog(workspace);
}

/** The dialog does not wait for a backend that may be out of reach. */
function teamSection(workspace: Workspace, session: Session, team: Team) {
  const { backend, user } = team;
  const rows = (stacks: readonly StackSummary[]) =>
    stacks.length === 0
      ? html`<p class="muted">The team has no stack yet.</p>`
      : list("The team's stacks", stacks, stackName, (summary) => row(workspace, session, { ...summary, backend }));
  const failed = (error: unknown) =>
    notice(
      "error",
      troubleText(error),
      button("Use a new link…", () => join(workspace)),
    );
  const reading = html`<p class="muted line">${icon("spinner")}Reading the backend…</p>`;
  return html`<section class="column" aria-label="The team's">
    <h3 class="line">${icon("people")}The team's</h3>
    <p class="muted">In ${backend}.${user ? ` You are ${user} there.` : nothing}</p>
    ${until(team.engine.listStacks().then(rows, failed), reading)}
    <div class="row">
      ${button("New team stack…", () => askForShared(workspace, session, team), "plus")}
      ${button("Close this backend", () => workspace.leave())}
    </div>
  </section>`;
}

export async function showStacksDialog(workspace: Workspace): Promise<void> {
  const stacks = await workspace.engine.listStacks();
  const { session, team, stored } = workspace;
  if (!session) return;
  const kept = html`<div class="row">
    <span class="muted grow">They are stored in this browser only.</span>
    ${button("Ask it to keep them", () => workspace.askToPersist())}
  </div>`;
  await ask({
    title: "Stacks",
    body: html`${team ? teamSection(workspace, session, team) : nothing}
      <section class="column" aria-label="This browser's">
        ${team ? html`<h3 class="line">${icon("window")}This browser's</h3>` : nothing}
        ${list("Stacks", stacks, stackName, (summary) => row(workspace, session, summary))}
        <div class="row">
          ${button("New stack…", () => askForNew(workspace, session), "plus")}
          ${button("A fresh worked example", () => workspace.addExample())}
          ${stored && !team ? button("Open a team's backend…", () => join(workspace), "people") : nothing}
        </div>
        ${stored ? kept : nothing}
      </section>`,
  });
}
