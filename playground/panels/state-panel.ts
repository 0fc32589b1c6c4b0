// What the engine remembers. Given a `session`, it offers state edits.

import { html, nothing, type PropertyValues } from "lit";
import type { Instance, Properties, Snapshot, Stack } from "stackstep";
import { nameOf, STACK_TYPE } from "../session/names.ts";
import type { Session } from "../session/session.ts";
import { LightElement } from "../ui/element.ts";
import { icon } from "../ui/icons.ts";
import { ListControls, list, nameAndType } from "../ui/list.ts";
import { notice } from "../ui/notices.ts";
import { action, section } from "../ui/section.ts";
import { holdsSecret, propertiesView } from "../ui/values.ts";
import "./panels.css";
import { askToImport } from "./import-dialog.ts";
import { askToForget, askToRename } from "./state-edits.ts";

const badges = (resource: Instance) => [
  resource.protect ? html`<span class="badge">${icon("lock")}protected</span>` : nothing,
  resource.external ? html`<span class="badge info">only read</span>` : nothing,
  resource.retainOnDelete ? html`<span class="badge">retained</span>` : nothing,
  resource.taint ? html`<span class="badge warn">tainted</span>` : nothing,
  resource.delete ? html`<span class="badge error">to be deleted</span>` : nothing,
  resource.pendingReplacement ? html`<span class="badge warn">to be created again</span>` : nothing,
  resource.initErrors?.length ? html`<span class="badge error">unhealthy</span>` : nothing,
];

class StatePanel extends LightElement {
  static override properties = {
    snapshot: { attribute: false },
    session: { attribute: false },
    revealed: { state: true },
  };
  declare snapshot: Snapshot | undefined;
  declare session: Session | undefined;
  declare private revealed: Properties | undefined;
  private readonly controls = new ListControls(this);

  protected override willUpdate(changed: PropertyValues) {
    if (changed.has("snapshot")) this.revealed = undefined;
  }

  protected override render() {
    const { resources = [], pending = [] } = this.snapshot ?? {};
    const { session, controls } = this;
    const outputs = resources.find((resource) => resource.type === STACK_TYPE && !resource.parent)?.outputs ?? {};
    const found = controls.matching(resources, ({ urn, type }) => `${nameOf(urn)} ${type}`);
    const row = (resource: Instance) => this.row(resource);
    const tools = html`
      ${controls.searchBox("Search the state", resources)}
      ${session && action("Import by ID…", () => askToImport(session))}`;
    const content = html`
      ${pending.map(({ type, resource }) =>
        notice("warn", html`Pending: ${type} <strong>${nameOf(resource.urn)}</strong>. Its outcome is not recorded.`),
      )}
      ${list("Resources in the state", found, ({ key }) => key, row)}
      ${found.length === 0 ? controls.noRows("The state is empty.") : nothing}`;
    return [
      Object.keys(outputs).length > 0 ? this.outputs(outputs) : nothing,
      section({ title: "Resources", tools }, content),
    ];
  }

  private outputs(blinded: Properties) {
    const { session, revealed } = this;
    const toggle = async () => {
      this.revealed = revealed ? undefined : await session?.stack.outputs({ showSecrets: true });
    };
    const tools = session && holdsSecret(blinded) ? action(`${revealed ? "Hide" : "Show"} secrets`, toggle) : nothing;
    return html`<div class="outputs">${section({ title: "Outputs", tools }, propertiesView(revealed ?? blinded))}</div>`;
  }

  private row(resource: Instance) {
    // Keys may change when the state is written, and an open row should stay open.
    const identity = `${resource.urn} ${resource.id}`;
    const summary = [nameAndType(nameOf(resource.urn), resource.type), badges(resource)];
    return this.controls.disclosure(identity, summary, () => this.details(resource));
  }

  private details(resource: Instance) {
    const { urn, id, dependencies, inputs, outputs, initErrors } = resource;
    const group = (title: string, properties: Instance["inputs"]) =>
      Object.keys(properties).length > 0 ? html`<h3>${title}</h3>${propertiesView(properties)}` : nothing;
    return html`
      ${initErrors?.map((error) => notice("error", error))}
      ${propertiesView({
        URN: urn,
        ...(id ? { ID: id } : {}),
        ...(dependencies?.length ? { "Depends on": dependencies.map(nameOf) } : {}),
      })}
      ${group("Inputs", inputs)} ${group("Outputs", outputs)}
      ${this.session && resource.type !== STACK_TYPE ? this.actions(this.session, resource) : nothing}
    `;
  }

  private actions(session: Session, resource: Instance) {
    const { urn, protect, taint } = resource;
    const button = (label: string, change: (stack: Stack) => unknown) => action(label, () => session.apply(change));
    return html`<div class="row">
      ${button(protect ? "Unprotect" : "Protect", (stack) => stack.edit({ kind: protect ? "unprotect" : "protect", urn }))}
      ${button(taint ? "Untaint" : "Taint", (stack) => stack.edit({ kind: taint ? "untaint" : "taint", urn }))}
      ${button("Rename…", (stack) => askToRename(stack, resource))} ${button("Forget…", (stack) => askToForget(stack, resource))}
    </div>`;
  }
}

customElements.define("state-panel", StatePanel);
