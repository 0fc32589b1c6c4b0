// The objects of a simulated cloud.
import { html, nothing } from "lit";
import type { Instance, SimulatedObject, Snapshot } from "stackstep";
import { nameOf } from "../session/names.ts";
import type { Session } from "../session/session.ts";
import { LightElement } from "../ui/element.ts";
import { ListControls, list, nameAndType } from "../ui/list.ts";
import { attempt, notice } from "../ui/notices.ts";
import { action, section } from "../ui/section.ts";
import { propertiesView, someOf, valueText } from "../ui/values.ts";
import { askToAdd, askToChange } from "./cloud-edits.ts";
import { driftedKeys } from "./drift.ts";
import "./panels.css";

const MAX_NAMED = 5;
const labelOf = ({ urn, id }: SimulatedObject) => (urn ? nameOf(urn) : id);

/** Given a `snapshot`, it marks where the two disagree. Given a `session`, it offers to change objects by hand. */
class CloudPanel extends LightElement {
  static override properties = {
    objects: { attribute: false },
    snapshot: { attribute: false },
    session: { attribute: false },
  };
  declare objects: readonly SimulatedObject[] | undefined;
  declare snapshot: Snapshot | undefined;
  declare session: Session | undefined;
  private readonly controls = new ListControls(this);

  protected override render() {
    const { objects = [], session, controls } = this;
    const remembered = new Map(this.snapshot?.resources.map((resource) => [resource.id, resource]));
    const labelled = objects.map((object) => ({
      object,
      text: `${labelOf(object)} ${object.id} ${object.type}`.toLowerCase(),
    }));
    const found = controls
      .matching(labelled, ({ text }) => text)
      .sort((a, b) => (a.text < b.text ? -1 : 1))
      .map(({ object }) => object);
    const tools = html`
      ${controls.searchBox("Search the cloud", objects)}
      ${session && action("Make one by hand…", () => session.apply(({ cloud }) => askToAdd(cloud, objects)), "plus")}`;
    const about = session && "What really exists. Change or delete an object behind the engine's back, then refresh.";
    const row = (object: SimulatedObject) => this.row(object, remembered.get(object.id));
    return section({ title: "Objects", tools, about }, [
      this.missing(objects),
      list("Objects in the simulated cloud", found, ({ id }) => id, row),
      found.length === 0 ? controls.noRows("The cloud is empty.") : nothing,
    ]);
  }

  private missing(objects: readonly SimulatedObject[]) {
    if (!this.objects) return nothing;
    const ids = new Set(objects.map((object) => object.id));
    const gone = (this.snapshot?.resources ?? []).filter(
      ({ id, type, external, pendingReplacement }) =>
        id && !ids.has(id) && !type.startsWith("pulumi:") && !external && !pendingReplacement,
    );
    if (gone.length === 0) return nothing;
    const names = gone.map(({ urn }) => nameOf(urn));
    return notice("warn", html`In the state, but not in the cloud: ${someOf(names, MAX_NAMED)}.`);
  }

  private row(object: SimulatedObject, resource: Instance | undefined) {
    const { session } = this;
    const drifted = resource ? driftedKeys(object.outputs, resource.outputs) : [];
    const summary = html`${nameAndType(labelOf(object), object.type)}
    ${drifted.length > 0 ? html`<span class="badge warn">drifted</span>` : nothing}
    ${this.snapshot && !resource ? html`<span class="badge warn">not in the state</span>` : nothing}`;
    const note = (key: string) =>
      drifted.includes(key)
        ? html`<span class="badge warn">the state has ${valueText(resource?.outputs[key] ?? null)}</span>`
        : nothing;
    const removed = Object.fromEntries(drifted.map((key) => [key, null]));
    const details = () => html`
      ${propertiesView({ ID: object.id, ...removed, ...object.outputs }, note)}
      ${
        session &&
        html`<div class="row">
          ${action("Change…", () => session.apply(({ cloud }) => askToChange(cloud, object)))}
          <button class="small danger" @click=${() => attempt(() => session.apply(({ cloud }) => cloud.remove(object.id)))}>Delete</button>
        </div>`
      }
    `;
    return this.controls.disclosure(object.id, summary, details);
  }
}

customElements.define("cloud-panel", CloudPanel);
