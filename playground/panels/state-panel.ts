import { html, nothing, type PropertyValues } from "lit";
import { type Instance, isSealedSecret, type Properties, parseUrn, type Snapshot, type Stack } from "stackstep";
import { LightElement } from "../ui/element.ts";
import { icon } from "../ui/icons.ts";
import { disclosure, list, nameAndType, SEARCH_FROM, searchBox } from "../ui/list.ts";
import { attempt, notice } from "../ui/notices.ts";
import { propertiesView } from "../ui/values.ts";
import "./panels.css";
import { askToForget, askToImport, askToRename } from "./state-edits.ts";

const ROOT = "pulumi:pulumi:Stack";
const nameOf = (urn: string) => parseUrn(urn).name;
const holdsSecret = (value: unknown): boolean =>
  isSealedSecret(value) || (typeof value === "object" && value !== null && Object.values(value).some(holdsSecret));

const badges = (resource: Instance) => [
  resource.protect ? html`<span class="badge">${icon("lock")}protected</span>` : nothing,
  resource.external ? html`<span class="badge info">only read</span>` : nothing,
  resource.retainOnDelete ? html`<span class="badge">retained</span>` : nothing,
  resource.taint ? html`<span class="badge warn">tainted</span>` : nothing,
  resource.delete ? html`<span class="badge error">to be deleted</span>` : nothing,
  resource.pendingReplacement ? html`<span class="badge warn">to be created again</span>` : nothing,
  resource.initErrors?.length ? html`<span class="badge error">unhealthy</span>` : nothing,
];

/** What the engine remembers. Given a `stack`, it offers state edits and fires `changed` after each. */
export class StatePanel extends LightElement {
  static override properties = {
    snapshot: { attribute: false },
    stack: { attribute: false },
    open: { state: true },
    query: { state: true },
    revealed: { state: true },
  };
  declare snapshot: Snapshot | undefined;
  declare stack: Stack | undefined;
  declare private open: string | undefined;
  declare private query: string | undefined;
  declare private revealed: Properties | undefined;

  protected override willUpdate(changed: PropertyValues) {
    if (changed.has("snapshot")) this.revealed = undefined;
  }

  protected override render() {
    const { resources = [], pending = [] } = this.snapshot ?? {};
    const { stack, query } = this;
    const outputs = resources.find((resource) => resource.type === ROOT && !resource.parent)?.outputs ?? {};
    const found = query
      ? resources.filter(({ urn, type }) => `${nameOf(urn)} ${type}`.toLowerCase().includes(query))
      : resources;
    const search = (text: string) => {
      this.query = text;
    };
    return html`
      ${Object.keys(outputs).length > 0 ? this.outputs(outputs) : nothing}
      <div class="section">
        <header>
          <h2>Resources</h2>
          ${resources.length >= SEARCH_FROM || query ? searchBox("Search the state", search) : nothing}
          ${stack && html`<button class="small" @click=${() => this.edit(() => askToImport(stack))}>Import by ID…</button>`}
        </header>
        ${pending.map(({ type, resource }) =>
          notice("warn", html`Pending: ${type} <strong>${nameOf(resource.urn)}</strong>. Its outcome is not recorded.`),
        )}
        ${list("Resources in the state", found, (resource) => resource.key, this.row)}
        ${found.length === 0 ? html`<p class="empty">${query ? "Nothing matches." : "The state is empty."}</p>` : nothing}
      </div>
    `;
  }

  private outputs(blinded: Properties) {
    const { stack, revealed } = this;
    const toggle = async () => {
      this.revealed = revealed ? undefined : await stack?.outputs({ showSecrets: true });
    };
    return html`<div class="section outputs">
      <header>
        <h2>Outputs</h2>
        ${
          stack && holdsSecret(blinded)
            ? html`<button class="small" @click=${() => attempt(toggle)}>${revealed ? "Hide" : "Show"} secrets</button>`
            : nothing
        }
      </header>
      ${propertiesView(revealed ?? blinded)}
    </div>`;
  }

  private get row() {
    return (resource: Instance) => {
      // Keys may change when the state is written, and an open row should stay open.
      const identity = `${resource.urn} ${resource.id}`;
      const toggle = () => {
        this.open = this.open === identity ? undefined : identity;
      };
      const summary = [nameAndType(nameOf(resource.urn), resource.type), badges(resource)];
      return disclosure(this.open === identity, toggle, summary, () => this.details(resource));
    };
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
      ${this.stack && resource.type !== ROOT ? this.actions(this.stack, resource) : nothing}
    `;
  }

  private actions(stack: Stack, resource: Instance) {
    const { urn, protect, taint } = resource;
    const button = (label: string, action: () => Promise<unknown>) =>
      html`<button class="small" @click=${() => this.edit(action)}>${label}</button>`;
    return html`<div class="row">
      ${button(protect ? "Unprotect" : "Protect", () => stack.edit({ kind: protect ? "unprotect" : "protect", urn }))}
      ${button(taint ? "Untaint" : "Taint", () => stack.edit({ kind: taint ? "untaint" : "taint", urn }))}
      ${button("Rename…", () => askToRename(stack, resource))} ${button("Forget…", () => askToForget(stack, resource))}
    </div>`;
  }

  private async edit(action: () => Promise<unknown>) {
    await attempt(action);
    this.fire("changed");
  }
}

customElements.define("state-panel", StatePanel);
