// How history names and dates an update.
import { html } from "lit";
import type { UpdateKind, UpdateSummary } from "stackstep";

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
const TONES = { running: "info", succeeded: "good", failed: "error", cancelled: "warn", interrupted: "warn" };
const time = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

export const titleOf = ({ version, kind }: UpdateSummary): string => `#${version} ${KINDS[kind]}`;
export const whenOf = ({ started }: UpdateSummary): string => time.format(new Date(started));
export const statusBadge = ({ status }: UpdateSummary) => html`<span class="badge ${TONES[status]}">${status}</span>`;
