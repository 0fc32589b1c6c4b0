// The page's icons.
import { html, type TemplateResult } from "lit";

const CIRCLE = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5z";

const PATHS = {
  back: "M10 3.5 5.5 8l4.5 4.5",
  bolt: "M9 1.5 3 9h4.5L7 14.5 13 7H8.5z",
  check: "m3 8.5 3.25 3.25L13 4.5",
  close: "m4 4 8 8M12 4l-8 8",
  down: "m4 6 4 4 4-4",
  download: "M8 2v8M4.75 7 8 10.25 11.25 7M2.5 13.5h11",
  error: `${CIRCLE}M6 6l4 4M10 6l-4 4`,
  flask: "M5.5 2h5M6.5 2v4.25L2.75 12.5A1 1 0 0 0 3.6 14h8.8a1 1 0 0 0 .85-1.5L9.5 6.25V2M4.5 10h7",
  grid: "M2.5 2.5h4.5v4.5H2.5zM9 2.5h4.5v4.5H9zM2.5 9h4.5v4.5H2.5zM9 9h4.5v4.5H9z",
  info: `${CIRCLE}M8 7.5V11M8 5v.01`,
  link: "m6.5 9.5 3-3M7 4.25l1-1a3.36 3.36 0 0 1 4.75 4.75l-1 1M9 11.75l-1 1A3.36 3.36 0 0 1 3.25 8l1-1",
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  moon: "M13.5 9.5A5.75 5.75 0 0 1 6.5 2.5a5.75 5.75 0 1 0 7 7z",
  next: "M6 3.5 10.5 8 6 12.5",
  people:
    "M6 2.75a2.25 2.25 0 1 0 0 4.5a2.25 2.25 0 0 0 0-4.5zM1.75 13.25a4.25 4.25 0 0 1 8.5 0M10.5 2.9a2.25 2.25 0 0 1 0 4.2M12 9.5a4.25 4.25 0 0 1 2.25 3.75",
  play: "M4.5 2.75v10.5L13 8z",
  plug: "M6 1.5v3M10 1.5v3M4 4.5h8V7a4 4 0 0 1-8 0zM8 11v3.5",
  plus: "M8 3v10M3 8h10",
  refresh: "M13.25 8A5.25 5.25 0 1 1 11.7 4.3l1.3 1.2M13.25 2.25v3.5h-3.5",
  spinner: "M14 8a6 6 0 1 1-6-6",
  sun: "M8 5.25a2.75 2.75 0 1 0 0 5.5a2.75 2.75 0 0 0 0-5.5zM8 1v1.5M8 13.5V15M1 8h1.5M13.5 8H15M3 3l1 1M12 12l1 1M3 13l1-1M12 4l1-1",
  trash: "M2.5 4h11M6 4V2.25h4V4M4 4l.6 9.75h6.8L12 4",
  upload: "M8 10.5v-8M4.75 5.5 8 2.25l3.25 3.25M2.5 13.5h11",
  warning: "M8 2 1.5 13.5h13zM8 6.5v3M8 11.5v.01",
  window: "M2 3h12v10H2zM2 6h12",
} as const;

export type IconName = keyof typeof PATHS;

/** Decoration only: the text beside it carries the meaning. */
export const icon = (name: IconName): TemplateResult =>
  html`<svg class="icon ${name === "spinner" ? "spin" : ""}" viewBox="0 0 16 16" aria-hidden="true">
    <path d=${PATHS[name]}></path>
  </svg>`;
