// Offers to settle interrupted operations.
import { html, nothing } from "lit";
import type { PendingOperation, RecoveryDecision } from "stackstep";
import { nameOf } from "../session/names.ts";
import type { Session } from "../session/session.ts";
import { text } from "../ui/forms.ts";
import { attempt, notice } from "../ui/notices.ts";
import { plural } from "../ui/values.ts";

const decide = (session: Session, ...decisions: RecoveryDecision[]) =>
  attempt(() => session.start("recover", { decisions }));

function createForm(session: Session, { id: operation, resource, key }: PendingOperation) {
  const { objects } = session.view;
  const name = nameOf(resource.urn);
  const made = objects?.findLast((object) => object.urn === resource.urn);
  const adopt = (event: SubmitEvent) => {
    event.preventDefault();
    void decide(session, { operation, action: "adopt", id: text(new FormData(event.target as HTMLFormElement), "id") });
  };
  const finding = !objects
    ? "Look in the cloud: if the object is there, adopt it by its ID."
    : made
      ? `The cloud has an object made for it${key === undefined ? "" : ", or for the one that it replaces"}.`
      : "The cloud has no object for it.";
  return html`<form class="card column" aria-label="Recover ${name}" @submit=${adopt}>
    <p>Creating <strong>${name}</strong>. ${finding}</p>
    <div class="row">
      <input class="small" name="id" aria-label="ID of ${name}" placeholder="The object's ID" required .value=${made?.id ?? ""} />
      <button class="small">Adopt it</button>
      <button type="button" class="small" @click=${() => decide(session, { operation, action: "drop" })}>
        It was never made
      </button>
    </div>
  </form>`;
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
