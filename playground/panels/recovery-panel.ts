import { html, nothing } from "lit";
import { type PendingOperation, parseUrn, type RecoveryDecision, type SimulatedObject } from "stackstep";
import { LightElement } from "../ui/element.ts";
import { text } from "../ui/forms.ts";
import { notice } from "../ui/notices.ts";
import { plural } from "../ui/values.ts";
import "./panels.css";

/** Offers to settle interrupted operations. Fires `recover` with the decisions, which may be none. */
export class RecoveryPanel extends LightElement {
  static override properties = { pending: { attribute: false }, objects: { attribute: false } };
  declare pending: readonly PendingOperation[] | undefined;
  /** A simulated cloud's objects, in which to look for what an interrupted create made. */
  declare objects: readonly SimulatedObject[] | undefined;

  protected override render() {
    const { pending = [] } = this;
    if (pending.length === 0) return nothing;
    const creates = pending.filter(({ type }) => type === "creating");
    const others = pending.filter(({ type }) => type !== "creating");
    const names = others.map(({ type, resource }) => `${type} ${parseUrn(resource.urn).name}`);
    const body = html`<div class="column">
      <p>
        <strong>${plural(pending.length, "operation was", "operations were")} interrupted.</strong>
        The engine asked the provider for a change, and never heard how it ended.
      </p>
      ${creates.map((operation) => this.create(operation))}
      ${
        others.length > 0
          ? html`<div class="row">
              <span class="grow">Reading the objects again settles: ${names.join(", ")}.</span>
              <button class="small" @click=${() => this.decide()}>Read and settle</button>
            </div>`
          : nothing
      }
    </div>`;
    return notice("warn", body);
  }

  private create({ id: operation, resource, key }: PendingOperation) {
    const { name } = parseUrn(resource.urn);
    const made = this.objects?.findLast((object) => object.urn === resource.urn);
    const adopt = (event: SubmitEvent) => {
      event.preventDefault();
      this.decide({ operation, action: "adopt", id: text(new FormData(event.target as HTMLFormElement), "id") });
    };
    const finding = !this.objects
      ? "Look in the cloud: if the object is there, adopt it by its ID."
      : made
        ? `The cloud has an object made for it${key === undefined ? "" : ", or for the one that it replaces"}.`
        : "The cloud has no object for it.";
    return html`<form class="card column" aria-label="Recover ${name}" @submit=${adopt}>
      <p>Creating <strong>${name}</strong>. ${finding}</p>
      <div class="row">
        <input name="id" aria-label="ID of ${name}" placeholder="The object's ID" required .value=${made?.id ?? ""} />
        <button class="small">Adopt it</button>
        <button type="button" class="small" @click=${() => this.decide({ operation, action: "drop" })}>
          It was never made
        </button>
      </div>
    </form>`;
  }

  private decide(...decisions: RecoveryDecision[]) {
    this.fire("recover", decisions);
  }
}

customElements.define("recovery-panel", RecoveryPanel);
