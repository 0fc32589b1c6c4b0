// Messages to the user, in a view or under the page.
import { html, nothing, render, type TemplateResult } from "lit";
import { icon } from "./icons.ts";

export type Tone = "info" | "good" | "warn" | "error";

const ICONS = { info: "info", good: "check", warn: "warning", error: "error" } as const;
const TOAST_MS = 6000;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The engine's messages have names in backticks, and whole URNs where a name says enough. */
const messageParts = (message: string): string[] =>
  message.replaceAll(/\burn:pulumi:(?:[^\s:]+::){2}\S{1,2000}?::/g, "").split(/`([^`]*)`/);

export const messageView = (message: string) =>
  messageParts(message).map((part, i) => (i % 2 === 1 ? html`<code>${part}</code>` : part));

/** A message in the flow of a view, with buttons that act on it. */
export const notice = (tone: Tone, body: unknown, actions: unknown = nothing): TemplateResult =>
  html`<div class="notice ${tone}">${icon(ICONS[tone])}<div class="grow">${typeof body === "string" ? messageView(body) : body}</div>${actions}</div>`;

let timer: ReturnType<typeof setTimeout> | undefined;

const toasts = () => document.querySelector(".toasts") as HTMLElement;

export const dismissToast = (): void => void render(nothing, toasts());

/** Shows a message under the page, in place of the last. Warnings and errors stay until they are dismissed. */
export function notify(text: string, tone: Tone = "good"): void {
  const button = html`<button class="quiet small" aria-label="Dismiss" @click=${dismissToast}>${icon("close")}</button>`;
  render(notice(tone, text, button), toasts());
  clearTimeout(timer);
  if (tone === "good" || tone === "info") timer = setTimeout(dismissToast, TOAST_MS);
}

/** Runs what the user asked for, and tells them if it fails. */
export async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    notify(messageOf(error), "error");
  }
}
