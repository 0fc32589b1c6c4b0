// Asks before a run on real providers or a team's stack, and names everything that it would destroy.
import { html, nothing } from "lit";
import type { ResourceChange, RunResult } from "stackstep";
import { fullName } from "../session/names.ts";
import type { Session } from "../session/session.ts";
import { ask } from "../ui/dialog.ts";
import { notice } from "../ui/notices.ts";
import { plural } from "../ui/values.ts";
import { isBookkeeping, planSummary } from "./summary.ts";

function fateOf({ op, certainty, deleteFirst, reason }: ResourceChange): string {
  if (op === "delete") return reason?.kept === "retainOnDelete" ? "is forgotten; its object is retained" : "is deleted";
  return `${certainty === "may" ? "may be" : "is"} replaced${deleteFirst ? ", and deleted first" : ""}`;
}

export const approval = (session: Session, verb: string) => (preview: RunResult) => {
  const lost = preview.changes.filter(
    (change) => (change.op === "delete" || change.op === "replace") && change.custom && !isBookkeeping(change),
  );
  const warning = html`<strong>This destroys ${plural(lost.length, "resource")}:</strong>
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
