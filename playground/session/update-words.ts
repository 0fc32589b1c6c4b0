// How the page names and dates an update, whether it is running or in history.
import { html } from "lit";
import type { StackSummary, UpdateKind, UpdateSummary } from "stackstep";

const KINDS: Record<UpdateKind, string> = {
  update: "Deploy",
  refresh: "Refresh",
  destroy: "Destroy",
  import: "State import",
  "import-resources": "Import by ID",
  edit: "State edit",
  restore: "Restore",
  recover: "Recovery",
};
const DOING: Partial<Record<UpdateKind, string>> = {
  update: "deploying",
  refresh: "refreshing",
  destroy: "destroying",
  "import-resources": "importing",
  recover: "recovering",
};
const TONES = { running: "info", succeeded: "good", failed: "error", cancelled: "warn", interrupted: "warn" };
const time = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

/** Another tool's lock or history may hold no time that can be read. */
const timeOf = (text: string) => (Number.isNaN(Date.parse(text)) ? "an unknown time" : time.format(new Date(text)));

/** The engine's messages give times as logs do. */
export const withLocalTimes = (message: string): string =>
  message.replace(/\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)/g, timeOf);

export const titleOf = ({ version, kind }: UpdateSummary): string => `#${version} ${KINDS[kind]}`;
export const whenOf = ({ started }: UpdateSummary): string => timeOf(started);

export function holderText({ holder = "Another tab", kind, since }: NonNullable<StackSummary["running"]>): string {
  return `${holder} has been ${DOING[kind] ?? "editing the state"} since ${timeOf(since)}`;
}

export const statusBadge = ({ status }: UpdateSummary) => html`<span class="badge ${TONES[status]}">${status}</span>`;
