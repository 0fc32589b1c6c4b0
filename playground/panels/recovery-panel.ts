// Offers to settle interrupted operations, and objects that the state never recorded.
import { html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { Orphan, PendingOperation, RecoveryDecision } from "stackstep";
import { nameOf } from "../session/names.ts";
import type { Session } from "../session/session.ts";
import { unclaimedObjects } from "../session/stack-view.ts";
import { ask } from "../ui/dialog.ts";
import { text } from "../ui/forms.ts";
import { attempt, notice } from "../ui/notices.ts";
import { plural } from "../ui/values.ts";

async function decide(session: Session, ...decisions: RecoveryDecision[]) {
  await attempt(() => session.start("recover", { decisions }));
  // The button that was pressed has gone with its form. What comes next is another form, or a deployment.
  await new Promise(requestAnimationFrame);
  if (document.activeElement !== document.body) return;
  (
    document.querySelector<HTMLElement>(".recovery :is(input, button)") ??
    document.querySelector<HTMLElement>("run-bar .primary")
  )?.focus();
}

interface DecisionForm {
  readonly about: unknown;
  /** The IDs of the objects that could be adopted. */
  readonly ids: readonly string[];
  /** The label of the other answer. */
  readonly drop: string;
  /** Resolves to whether that answer is meant. */
  mayDrop?(): Promise<boolean>;
}

function decisionForm(session: Session, { operation, urn }: Orphan, { about, ids, drop, mayDrop }: DecisionForm) {
  const name = nameOf(urn);
  const adopt = (event: SubmitEvent) => {
    event.preventDefault();
    void decide(session, { operation, action: "adopt", id: text(new FormData(event.target as HTMLFormElement), "id") });
  };
  const forget = async () => {
    if (!mayDrop || (await mayDrop())) await decide(session, { operation, action: "drop" });
  };
  return html`<form class="card column" aria-label="Recover ${name}" @submit=${adopt}>
    <p>${about}</p>
    <div class="row">
      <input class="small" name="id" aria-label="ID of ${name}" placeholder="The object's ID" required
        list="ids-${operation}" .value=${(ids.length === 1 && ids[0]) || ""} />
      <datalist id="ids-${operation}">${ids.map((id) => html`<option value=${id}></option>`)}</datalist>
      <button class="small">Adopt it</button>
      <button type="button" class="small" @click=${() => attempt(forget)}>${drop}</button>
    </div>
  </form>`;
}

const LOOK = "Look in the cloud: if the object is there, adopt it by its ID.";

/** The simulated cloud can be looked at, so it is, at the last moment. */
async function isSureNeverMade(session: Session, urn: string): Promise<boolean> {
  if (session.simulated) await session.reloadCloud();
  const ids = unclaimedObjects(session.view, urn).map(({ id }) => id);
  if (ids.length === 0) return true;
  return ask({
    title: `The cloud has an object for ${nameOf(urn)}`,
    body: html`<p>The state does not hold <strong>${ids.join(", ")}</strong>. If you say that it was never made, it goes on
      existing with nothing to manage it, and the next deployment makes another.</p>`,
    confirm: "Leave it unmanaged",
    danger: true,
  });
}

function createForm(session: Session, { id: operation, resource: { urn } }: PendingOperation) {
  const ids = unclaimedObjects(session.view, urn).map(({ id }) => id);
  const found = ids.length === 1 ? "an object made for it" : `${ids.length} objects made for it (${ids.join(", ")})`;
  const finding =
    ids.length > 0 ? `The cloud has ${found}, which the state does not hold.` : "The cloud has no new object for it.";
  const about = html`Creating <strong>${nameOf(urn)}</strong>. ${session.view.objects ? finding : LOOK}`;
  const mayDrop = () => isSureNeverMade(session, urn);
  return decisionForm(session, { operation, urn }, { about, ids, drop: "It was never made", mayDrop });
}

function orphanForm(session: Session, orphan: Orphan) {
  const fate = orphan.id ? "was made. If you forget it, it goes on existing unmanaged." : `may have been made. ${LOOK}`;
  const about = html`<strong>${nameOf(orphan.urn)}</strong> ${fate}`;
  return decisionForm(session, orphan, { about, ids: orphan.id ? [orphan.id] : [], drop: "Forget it" });
}

export function orphansPanel(session: Session) {
  const { orphans = [], running } = session.view.info;
  if (orphans.length === 0 || session.running || running) return nothing;
  const body = html`<div class="column recovery">
    <p>
      <strong>The state lacks ${plural(orphans.length, "object")}.</strong>
      A run's lock was broken, and the stack changed meanwhile. Nothing can be deployed until each is settled.
    </p>
    ${orphans.map((orphan) => orphanForm(session, orphan))}
  </div>`;
  return notice("warn", body);
}

export function recoveryPanel(session: Session) {
  const { pending } = session.view.snapshot;
  if (pending.length === 0 || session.running || session.view.info.running) return nothing;
  const creates = pending.filter(({ type }) => type === "creating");
  const others = pending.filter(({ type }) => type !== "creating");
  const names = others.map(({ type, resource }) => `${type} ${nameOf(resource.urn)}`);
  const body = html`<div class="column recovery">
    <p>
      <strong>${plural(pending.length, "operation was", "operations were")} interrupted.</strong>
      The engine asked the provider for a change, and never heard how it ended.
    </p>
    ${
      // Merely opening a team's stack changes nothing, so the gateway has not been asked yet.
      session.shared && !session.simulated && creates.length > 0
        ? html`<div class="row">
            <span class="grow">The gateway may know how they ended.</span>
            <button class="small" @click=${() => decide(session)}>Ask the gateway</button>
          </div>`
        : nothing
    }
    ${repeat(
      creates,
      ({ id }) => id,
      (operation) => createForm(session, operation),
    )}
    ${
      others.length > 0
        ? html`<div class="row">
            <span class="grow">Reading the objects again settles: ${names.join(", ")}.</span>
            <button class="small" @click=${() => decide(session)}>Read and settle</button>
          </div>`
        : nothing
    }
  </div>`;
  return notice("warn", body);
}
