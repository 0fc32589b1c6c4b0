// Labelled fields, and how to read them.
import { html, nothing, type TemplateResult } from "lit";

interface FieldOptions {
  readonly value?: string | undefined;
  readonly placeholder?: string | undefined;
  readonly hint?: string;
  readonly required?: boolean;
  readonly type?: "text" | "password" | "url" | "number";
  readonly suggestions?: readonly string[];
}

const MAX_SUGGESTIONS = 200;
const hintOf = (hint?: string) => (hint ? html`<small>${hint}</small>` : nothing);

const labelled = (label: string, control: TemplateResult, hint?: string) =>
  html`<label class="field"><span>${label}</span> ${control} ${hintOf(hint)}</label>`;

export function field(label: string, name: string, options: FieldOptions = {}): TemplateResult {
  const { suggestions } = options;
  const list = suggestions ? `suggestions-${name}` : nothing;
  const input = html`<input
    name=${name}
    type=${options.type ?? "text"}
    value=${options.value ?? ""}
    placeholder=${options.placeholder ?? nothing}
    list=${list}
    ?required=${options.required}
    spellcheck="false"
    autocapitalize="off"
  />`;
  const offered = suggestions?.slice(0, MAX_SUGGESTIONS).map((text) => html`<option value=${text}></option>`);
  return html`${labelled(label, input, options.hint)} ${offered && html`<datalist id=${list}>${offered}</datalist>`}`;
}

export const textArea = (label: string, name: string, value: string, rows = 5): TemplateResult =>
  labelled(label, html`<textarea name=${name} rows=${rows} spellcheck="false" .value=${value}></textarea>`);

/** `options` maps each value to its label. */
export function choice(label: string, name: string, options: Readonly<Record<string, string>>): TemplateResult {
  const offered = Object.entries(options).map(([value, text]) => html`<option value=${value}>${text}</option>`);
  return labelled(label, html`<select name=${name}>${offered}</select>`);
}

interface CheckOptions {
  readonly name?: string;
  readonly checked?: boolean | undefined;
  readonly disabled?: boolean;
  readonly hint?: string;
  change?(checked: boolean): void;
}

export const checkbox = (label: string, { name, checked, disabled, hint, change }: CheckOptions) => html`
  <label class="check">
    <input
      type="checkbox"
      name=${name ?? nothing}
      .checked=${checked ?? false}
      ?disabled=${disabled}
      @change=${(event: Event) => change?.((event.target as HTMLInputElement).checked)}
    />
    <span>${label} ${hintOf(hint)}</span>
  </label>
`;

/** A field's text as it was typed. */
export const rawText = (form: FormData, name: string): string => String(form.get(name) ?? "");
export const text = (form: FormData, name: string): string => rawText(form, name).trim();
