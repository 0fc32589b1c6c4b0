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

/** A button may go with what it acts on. The keyboard then goes on from its panel, and not from the top of the page. */
const onPress = (act: () => unknown) => async (event: Event) => {
  const button = event.currentTarget as HTMLElement;
  const panel = button.closest<HTMLElement>("[tabindex='0']");
  await attempt(act);
  await new Promise(requestAnimationFrame);
  if (!button.isConnected && document.activeElement === document.body) panel?.focus({ preventScroll: true });
};

/** A small button that says so if what it does fails. */
export const action = (label: string, act: () => unknown, sign?: IconName) =>
  html`<button class="small" @click=${onPress(act)}>${sign ? icon(sign) : nothing}${label}</button>`;

export const removeButton = (label: string, remove: () => unknown, disabled = false) =>
  html`<button class="quiet small" aria-label=${label} ?disabled=${disabled} @click=${onPress(remove)}>${icon("trash")}</button>`;
