// The parts that panels are made of.
import { html, nothing } from "lit";
import { type IconName, icon } from "./icons.ts";
import { attempt } from "./notices.ts";

interface Section {
  readonly title: string;
  /** Beside the title. */
  readonly tools?: unknown;
  /** What it is for. */
  readonly about?: unknown;
}

export const section = ({ title, tools, about }: Section, content: unknown) =>
  html`<div class="section">
    <header class="row"><h2>${title}</h2>${tools}</header>
    ${about ? html`<p class="muted">${about}</p>` : nothing} ${content}
  </div>`;

export const empty = (text: string) => html`<p class="empty">${text}</p>`;

/** A small button that says so if what it does fails. */
export const action = (label: string, act: () => unknown, sign?: IconName) =>
  html`<button class="small" @click=${() => attempt(act)}>${sign ? icon(sign) : nothing}${label}</button>`;

export const removeButton = (label: string, remove: () => unknown, disabled = false) =>
  html`<button class="quiet small" aria-label=${label} ?disabled=${disabled} @click=${() => attempt(remove)}>${icon("trash")}</button>`;
