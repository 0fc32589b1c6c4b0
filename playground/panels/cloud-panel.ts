import { html, nothing } from "lit";
import { type Instance, parseUrn, type SimulatedCloud, type SimulatedObject, type Snapshot } from "stackstep";
import { LightElement } from "../ui/element.ts";
import { icon } from "../ui/icons.ts";
import { disclosure, list, nameAndType, SEARCH_FROM, searchBox } from "../ui/list.ts";
import { attempt, notice } from "../ui/notices.ts";
import { propertiesView, valueText } from "../ui/values.ts";
import { askToAdd, askToChange } from "./cloud-edits.ts";
import { driftedKeys } from "./drift.ts";
import "./panels.css";

const MAX_NAMED = 5;
const labelOf = ({ urn, id }: SimulatedObject) => (urn ? parseUrn(urn).name : id);

/**
 * The objects of a simulated cloud. Given a `snapshot`, it marks where the two disagree. Given the `cloud`, it offers
 * to change objects behind the engine's back, and fires `changed` after that.
 */
export class CloudPanel extends LightElement {
  static override properties = {
    objects: { attribute: false },
    snapshot: { attribute: false },
    cloud: { attribute: false },
    open: { state: true },
    query: { state: true },
  };
  declare objects: readonly SimulatedObject[] | undefined;
  declare snapshot: Snapshot | undefined;
  declare cloud: SimulatedCloud | undefined;
  declare private open: string | undefined;
  declare private query: string | undefined;

  protected override render() {
    const { objects = [], cloud, query } = this;
    const remembered = new Map(this.snapshot?.resources.map((resource) => [resource.id, resource]));
    const found = objects
      .map((object) => ({ object, text: `${labelOf(object)} ${object.id} ${object.type}`.toLowerCase() }))
      .filter(({ text }) => text.includes(query ?? ""))
      .sort((a, b) => (a.text < b.text ? -1 : 1))
      .map(({ object }) => object);
    const search = (text: string) => {
      this.query = text;
    };
    const add = () => cloud && this.edit(() => askToAdd(cloud, objects));
    return html`
      <div class="section">
        <header>
          <h2>Objects</h2>
          ${objects.length >= SEARCH_FROM || query ? searchBox("Search the cloud", search) : nothing}
          ${cloud && html`<button class="small" @click=${add}>${icon("plus")}Make one by hand…</button>`}
        </header>
        ${cloud && html`<p class="muted">What really exists. Change or delete an object behind the engine's back, then refresh.</p>`}
        ${this.missing(objects)}
        ${list(
          "Objects in the simulated cloud",
          found,
          (object) => object.id,
          (object) => this.row(object, remembered.get(object.id)),
        )}
        ${found.length === 0 ? html`<p class="empty">${query ? "Nothing matches." : "The cloud is empty."}</p>` : nothing}
      </div>
    `;
  }

  private missing(objects: readonly SimulatedObject[]) {
    if (!this.objects) return nothing;
    const ids = new Set(objects.map((object) => object.id));
    const gone = (this.snapshot?.resources ?? []).filter(
      ({ id, type, external, pendingReplacement }) =>
        id && !ids.has(id) && !type.startsWith("pulumi:") && !external && !pendingReplacement,
    );
    if (gone.length === 0) return nothing;
    const names = gone.slice(0, MAX_NAMED).map(({ urn }) => parseUrn(urn).name);
    const more = gone.length > MAX_NAMED ? ` and ${gone.length - MAX_NAMED} more` : "";
    return notice("warn", html`In the state, but not in the cloud: <strong>${names.join(", ")}</strong>${more}.`);
  }

  private row(object: SimulatedObject, resource: Instance | undefined) {
    const { cloud } = this;
    const drifted = resource ? driftedKeys(object.outputs, resource.outputs) : [];
    const summary = html`${nameAndType(labelOf(object), object.type)}
    ${drifted.length > 0 ? html`<span class="badge warn">drifted</span>` : nothing}
    ${this.snapshot && !resource ? html`<span class="badge warn">not in the state</span>` : nothing}`;
    const note = (key: string) =>
      drifted.includes(key)
        ? html`<span class="badge warn">the state has ${valueText(resource?.outputs[key] ?? null)}</span>`
        : nothing;
    const toggle = () => {
      this.open = this.open === object.id ? undefined : object.id;
    };
    const removed = Object.fromEntries(drifted.map((key) => [key, null]));
    const details = () => html`
      ${propertiesView({ ID: object.id, ...removed, ...object.outputs }, note)}
      ${
        cloud &&
        html`<div class="row">
          <button class="small" @click=${() => this.edit(() => askToChange(cloud, object))}>Change…</button>
          <button class="small danger" @click=${() => this.edit(() => cloud.remove(object.id))}>Delete</button>
        </div>`
      }
    `;
    return disclosure(this.open === object.id, toggle, summary, details);
  }

  private async edit(action: () => Promise<unknown>) {
    await attempt(action);
    this.fire("changed");
  }
}

customElements.define("cloud-panel", CloudPanel);
