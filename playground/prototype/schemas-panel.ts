// Package schemas and, for types that have none, the rule for which properties replace.
import { html, nothing } from "lit";
import type { PackageSummary, SchemaSource } from "stackstep";
import { packagesIn } from "../scene/program-text.ts";
import { SessionElement } from "../session/element.ts";
import { ask } from "../ui/dialog.ts";
import { checkbox, field, text } from "../ui/forms.ts";
import { icon } from "../ui/icons.ts";
import { list } from "../ui/list.ts";
import { attempt } from "../ui/notices.ts";
import { pickFiles } from "../ui/pick.ts";
import { removeButton, section } from "../ui/section.ts";
import { plural } from "../ui/values.ts";

class SchemasPanel extends SessionElement {
  static override properties = { schemas: { state: true }, loading: { state: true } };
  declare private schemas: readonly PackageSummary[] | undefined;
  declare private loading: boolean | undefined;
  private listedFor: unknown;

  protected override willUpdate() {
    // A schema that is dropped on the page is followed by a new view of the stack.
    if (this.listedFor === this.session.view) return;
    this.listedFor = this.session.view;
    void attempt(async () => {
      this.schemas = await this.session.engine.listSchemas({ catalogue: this.session.simulated });
    });
  }

  protected override render() {
    const { session, schemas = [] } = this;
    const known = new Set(schemas.map(({ name }) => name));
    const lacking = this.schemas ? packagesIn(session.draft).filter((name) => !known.has(name)) : [];
    const addFile = async () => {
      for (const file of await pickFiles({ multiple: true })) await this.add({ file });
    };
    const tools = html`<button class="small" ?disabled=${this.loading} @click=${addFile}>
      ${icon(this.loading ? "spinner" : "upload")}Add a schema…
    </button>`;
    const about = html`A schema gives the editor its completions, and the simulation its types and replacements. Get one
      with <code>pulumi package get-schema aws</code>.`;
    const rows = list(
      "Schemas",
      [...schemas, ...lacking],
      (item) => (typeof item === "string" ? item : `${item.name} ${item.version}`),
      (item) => (typeof item === "string" ? this.lackingRow(item) : this.schemaRow(item)),
    );
    return [
      section({ title: "Schemas", tools, about }, rows),
      session.simulated && this.schemas ? this.rules(known) : nothing,
    ];
  }

  private schemaRow({ name, version, resources, functions, builtIn }: PackageSummary) {
    const { session } = this;
    const remove = () => session.apply(() => session.engine.removeSchema(name));
    return html`<div class="entry">
      <span class="name">${name} ${version}</span>
      <span class="type grow">${plural(resources, "resource")}, ${plural(functions, "function")}</span>
      ${builtIn ? html`<span class="badge">built in</span>` : removeButton(`Remove ${name}`, remove)}
    </div>`;
  }

  private lackingRow(name: string) {
    const { simulated, stack } = this.session;
    const from = { project: stack.project, stack: stack.stack };
    return html`<div class="entry">
      <span class="name">${name}</span><span class="grow"><span class="badge warn">no schema</span></span>
      ${
        simulated
          ? nothing
          : html`<button class="small" ?disabled=${this.loading} @click=${() => this.add({ package: name, from })}>
              Get it from the provider
            </button>`
      }
    </div>`;
  }

  private rules(known: ReadonlySet<string>) {
    const { planner, view } = this.session;
    const overrides = new Map(Object.entries(view.settings?.replaceOn ?? {}));
    const guessed = planner.changes
      .filter(({ custom, type }) => custom && !type.startsWith("pulumi:"))
      .filter(({ type, reason }) => reason?.guessed || !known.has(type.split(":")[0] as string))
      .map(({ type }) => type);
    const types = [...new Set([...overrides.keys(), ...guessed])].sort();
    const row = (type: string) => {
      const own = overrides.get(type);
      return html`<div class="entry">
        <span class="name">${type}</span>
        <span class="grow">
          ${own ? html`<code>${own.join(", ") || "never replaced"}</code>` : html`<span class="muted">guessed</span>`}
        </span>
        <button class="small" aria-label="Set what replaces ${type}" @click=${() => this.askForRule(type, overrides)}>
          Set…
        </button>
      </div>`;
    };
    const about = html`Without a schema the simulation guesses from a property's name, and the plan marks each guess.
      Where you know better, say so for that type.${types.length === 0 ? " Nothing in this plan is guessed." : ""}`;
    return section(
      { title: "What replaces a resource", about },
      list("Replacement rules", types, (type) => type, row),
    );
  }

  private askForRule(type: string, overrides: ReadonlyMap<string, readonly string[]>) {
    const own = overrides.get(type);
    void ask({
      title: `What replaces ${type}?`,
      body: html`${field("Properties that force a replacement", "properties", {
        value: own?.join(", "),
        hint: "Separate them with commas. With none, every change is an update in place.",
      })}
      ${own ? checkbox("Go back to guessing", { name: "guess" }) : nothing}`,
      confirm: "Save",
      submit: (form) => {
        const rules = new Map(overrides);
        if (form.has("guess")) rules.delete(type);
        else rules.set(type, text(form, "properties").match(/[^\s,]+/g) ?? []);
        return this.session.apply((stack) => stack.cloud.configure({ replaceOn: Object.fromEntries(rules) }));
      },
    });
  }

  private async add(source: SchemaSource) {
    this.loading = true;
    await attempt(() => this.session.apply(() => this.session.engine.addSchema(source)));
    this.loading = false;
  }
}

customElements.define("schemas-panel", SchemasPanel);
