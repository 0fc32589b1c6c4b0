// Offers to settle interrupted operations, and objects that the state never recorded.
import { html, nothing } from "lit";
import type { Orphan, PendingOperation, RecoveryDecision } from "stackstep";
import { nameOf } from "../session/names.ts";
import type { Session } from "../session/session.ts";
import { text } from "../ui/forms.ts";
import { attempt, notice } from "../ui/notices.ts";
import { plural } from "../ui/values.ts";

const decide = (session: Session, ...decisions: RecoveryDecision[]) =>
  attempt(() => session.start("recover", { decisions }));

function decisionForm(session: Session, { operation, urn, id = "" }: Orphan, about: unknown, drop: string) {
  const name = nameOf(urn);
  const adopt = (event: SubmitEvent) => {
    event.preventDefault();
    void decide(session, { operation, action: "adopt", id: text(new FormData(event.target as HTMLFormElement), "id") });
  };
  return html`<form class="card column" aria-label="Recover ${name}" @submit=${adopt}>
    <p>${about}</p>
    <div class="row">
      <input class="small" name="id" aria-label="ID of ${name}" placeholder="The object's ID" required .value=${id} />
      <button class="small">Adopt it</button>
      <button type="button" class="small" @click=${() => decide(session, { operation, action: "drop" })}>
        ${drop}
      </button>
    </div>
  </form>`;
}

const LOOK = "Look in the cloud: if the object is there, adopt it by its ID.";

function createForm(session: Session, { id: operation, resource: { urn }, key }: PendingOperation) {
  const { objects } = session.view;
  const made = objects?.findLast((object) => object.urn === urn);
  const finding = !objects
    ? LOOK
    : made
      ? `The cloud has an object made for it${key === undefined ? "" : ", or for the one that it replaces"}.`
      : "The cloud has no object for it.";
  const about = html`Creating <strong>${nameOf(urn)}</strong>. ${finding}`;
  return decisionForm(session, { operation, urn, id: made?.id }, about, "It was never made");
}

function orphanForm(session: Session, orphan: Orphan) {
  const fate = orphan.id ? "was made. If you forget it, it goes on existing unmanaged." : `may have been made. ${LOOK}`;
  return decisionForm(session, orphan, html`<strong>${nameOf(orphan.urn)}</strong> ${fate}`, "Forget it");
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
    ${creates.map((operation) => createForm(session, operation))}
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
