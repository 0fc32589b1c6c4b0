// Values and counts, as the page shows them.
import { html, nothing, type TemplateResult } from "lit";
import {
  isArchive,
  isAsset,
  isResourceReference,
  isSealedSecret,
  isSecret,
  isUnknown,
  type Properties,
  parseUrn,
  type Value,
} from "stackstep";
import { icon } from "./icons.ts";

export const holdsSecret = (value: unknown): boolean =>
  isSealedSecret(value) || (typeof value === "object" && value !== null && Object.values(value).some(holdsSecret));

/** A value on one line, with special values in words. */
export function valueText(value: Value): string {
  if (isUnknown(value)) return "[unknown]";
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(valueText).join(", ")}]`;
  if (isSealedSecret(value)) return "[secret]";
  if (isSecret(value)) return valueText(value.value);
  if (isResourceReference(value)) return `resource(${parseUrn(value.urn).name})`;
  if (isAsset(value) || isArchive(value)) {
    return `${isAsset(value) ? "asset" : "archive"}(${value.path ?? value.uri ?? String(value.hash).slice(0, 8)})`;
  }
  const fields = Object.entries(value).map(([key, item]) => `${key}: ${valueText(item)}`);
  return `{${fields.join(", ")}}`;
}

export function valueView(value: Value): TemplateResult {
  if (isSealedSecret(value)) return html`<span class="badge">${icon("lock")}secret</span>`;
  if (isUnknown(value)) return html`<span class="badge">known after deploying</span>`;
  return html`<code>${valueText(value)}</code>`;
}

/** Names beside values. `note` adds a remark to a property. */
export const propertiesView = (properties: Properties, note?: (key: string) => unknown): TemplateResult => html`
  <dl class="properties">
    ${Object.entries(properties).map(
      ([key, value]) => html`<dt>${key}</dt>
        <dd>${valueView(value)} ${note?.(key) ?? nothing}</dd>`,
    )}
  </dl>
`;

/** What someone typed: JSON if it is that, and otherwise the text itself. */
export function parseValue(text: string): Value {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export const plural = (count: number, noun: string, nouns = `${noun}s`): string =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : nouns}`;

/** The first few names, and how many are left out. */
export const someOf = (names: readonly string[], most: number): TemplateResult =>
  html`<strong>${names.slice(0, most).join(", ")}</strong>${names.length > most ? ` and ${names.length - most} more` : ""}`;
