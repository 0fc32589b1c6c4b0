// The stack's config, beside the keys that the program asks for.

import { html, nothing } from "lit";
import type { Value } from "stackstep";
import { SessionElement } from "../session/element.ts";
import { fullKey } from "../session/names.ts";
import { ask } from "../ui/dialog.ts";
import { checkbox, field, rawText, text } from "../ui/forms.ts";
import { list } from "../ui/list.ts";
import { action, removeButton, section } from "../ui/section.ts";
import { holdsSecret, parseValue, valueView } from "../ui/values.ts";
import { type ConfigNeed, ProgramNeeds } from "./program-needs.ts";

interface Entry {
  readonly key: string;
  readonly value?: Value | undefined;
  readonly need?: ConfigNeed | undefined;
}

class ConfigPanel extends SessionElement {
  private readonly needs = new ProgramNeeds(this);

  protected override render() {
    const { session } = this;
    const entries = new Map<string, Entry>();
    for (const need of this.needs.config) entries.set(this.fullKey(need.key), { key: this.fullKey(need.key), need });
    for (const [key, value] of Object.entries(session.view.config))
      entries.set(key, { ...entries.get(key), key, value });
    const tools = action("Add a value…", () => this.askToSet(), "plus");
    const about = html`This stack's settings. Secrets are encrypted in the browser. To bring yours, drop in a file such
      as <code>Pulumi.dev.yaml</code>.`;
    const row = (entry: Entry) => this.row(entry);
    const placeholders = checkbox("Fill missing config with placeholders", {
      checked: session.draft.placeholders,
      hint: "Marked stand-ins let any program plan. Real stacks never use them.",
      change: (placeholders) => session.edit({ placeholders }),
    });
    return section({ title: "Config", tools, about }, [
      list("Config", [...entries.values()], ({ key }) => key, row),
      session.simulated ? placeholders : nothing,
    ]);
  }

  private fullKey(key: string) {
    return fullKey(this.session.stack.project, key);
  }

  private row(entry: Entry) {
    const { key, value, need } = entry;
    const { session } = this;
    const unset = need?.required
      ? html`<span class="badge warn">${session.draft.placeholders ? "placeholder" : "missing"}</span>`
      : html`<span class="muted">the program's default</span>`;
    const own = this.fullKey("");
    const remove = () => session.apply((stack) => stack.setConfig(key, undefined));
    return html`<div class="entry">
      <span class="name" title=${key}>${key.startsWith(own) ? key.slice(own.length) : key}</span>
      <span class="grow">${value === undefined ? unset : valueView(value)}</span>
      <button class="small" aria-label="Set ${key}" @click=${() => this.askToSet(entry)}>Set…</button>
      ${removeButton(`Remove ${key}`, remove, value === undefined)}
    </div>`;
  }

  private askToSet({ key, value, need }: Partial<Entry> = {}) {
    // A secret may lie inside a list or an object, whose text could not be typed back.
    const hidden = holdsSecret(value);
    const secret = hidden || need?.secret;
    const shown = value === undefined || secret ? "" : typeof value === "string" ? value : JSON.stringify(value);
    void ask({
      title: key ? `Set ${key}` : "Add a config value",
      body: html`
        ${key ? nothing : field("Key", "key", { required: true, hint: "size is this project's; aws:region is a provider's." })}
        ${field("Value", "value", { value: shown, type: secret ? "password" : "text", hint: "Text, or a list or an object in JSON." })}
        ${checkbox("Secret", { name: "secret", checked: secret })}
      `,
      confirm: "Save",
      submit: (form) => {
        // As in Pulumi, a scalar is kept as text, and the program's type for it decides what it becomes.
        const typed = rawText(form, "value");
        const chosen = key ?? this.fullKey(text(form, "key"));
        if (!key && Object.hasOwn(this.session.view.config, chosen))
          throw new Error(`${chosen} has a value already. To change it, press Set… beside it.`);
        if (typed === "" && hidden)
          throw new Error("Type the new value, or press Cancel to keep the secret that it has.");
        const parsed = /^\s*[[{]/.test(typed) ? parseValue(typed) : typed;
        return this.session.apply((stack) => stack.setConfig(chosen, parsed, { secret: form.has("secret") }));
      },
    });
  }
}

customElements.define("config-panel", ConfigPanel);
