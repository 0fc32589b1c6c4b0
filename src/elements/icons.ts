import { html } from "lit";

export const ICON_PATHS = {
  lock: "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5",
  chevron: "M6 3.5 10.5 8 6 12.5",
  done: "M3 8.5 6.5 12 13 4.5",
  close: "M4 4l8 8M12 4l-8 8",
  running: "M8 2.5A5.5 5.5 0 1 1 2.5 8",
  alert: "M8 2 14.5 13.5h-13zM8 6.5v3M8 11.5v.1",
} as const;

/** With no label it is decoration. */
export const icon = (name: keyof typeof ICON_PATHS, label?: string) =>
  html`<svg class="icon icon-${name}" viewBox="0 0 16 16" fill="none" stroke="currentColor" stroke-width="1.5"
    stroke-linecap="round" stroke-linejoin="round" role=${label ? "img" : "presentation"}
    aria-hidden=${label ? "false" : "true"}><title>${label}</title><path d=${ICON_PATHS[name]} /></svg>`;
