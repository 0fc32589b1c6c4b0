// Asks before a run on real providers or a team's stack, and names everything that it would destroy.
import { html, nothing } from "lit";
import type { ResourceChange, RunResult } from "stackstep";
import { fullName } from "../session/names.ts";
import type { Session } from "../session/session.ts";
import { ask } from "../ui/dialog.ts";
import { notice } from "../ui/notices.ts";
import { deletesOldObject, planSummary } from "./summary.ts";

function fateOf(change: ResourceChange): string {
  const { op, custom, type, certainty, deleteFirst, reason } = change;
  if (deletesOldObject(change)) return "loses the old object that an earlier run replaced";
  if (op === "replace")
    return `${certainty === "may" ? "may be" : "is"} replaced${deleteFirst ? ", and deleted first" : ""}`;
  if (!custom || type.startsWith("pulumi:")) return "has no object, and leaves the state";
  return reason?.kept === "retainOnDelete" ? "is forgotten; its object is retained" : "is deleted";
}

export const approval = (session: Session, verb: string) => (preview: RunResult) => {
  // The list has all that the summary counts, so that the two never disagree. Objects come first.
  const lost = preview.changes
    .filter((change) => change.op === "delete" || change.op === "replace" || deletesOldObject(change))
    .filter(({ status }) => status !== "skipped")
    .sort((a, b) => Number(b.custom) - Number(a.custom));
  const warning = html`<strong>What is deleted or replaced:</strong>
    <ul class="names" tabindex="0" aria-label="What is destroyed">
      ${lost.map((change) => html`<li><strong>${change.name}</strong> (${change.type}) ${fateOf(change)}</li>`)}
    </ul>`;
  return ask({
    title: `${verb} ${fullName(session.key)}${session.simulated ? "" : " on real providers"}?`,
    body: html`<p>${planSummary(preview.changes)}. The run is held to this plan, and stops before any step outside it.</p>
      ${lost.length > 0 ? notice("error", warning) : nothing}`,
    confirm: verb,
    danger: lost.length > 0,
  });
};
