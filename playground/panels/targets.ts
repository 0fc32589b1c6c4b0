// Which resources a run acts on.
import { html } from "lit";
import { nameOf } from "../session/names.ts";
import type { Session } from "../session/session.ts";

const LISTS = [
  { list: "targets", label: "Target", title: "Act only on the targets" },
  { list: "exclude", label: "Exclude", title: "Leave it as it is" },
  { list: "replace", label: "Replace", title: "Replace it in the next deployment, even if nothing changed" },
] as const;

export function toggleScope(session: Session, list: (typeof LISTS)[number]["list"], urn: string): void {
  const old = session.draft.options?.[list] ?? [];
  session.setOptions({ [list]: old.includes(urn) ? old.filter((other) => other !== urn) : [...old, urn] });
}

/** For any resource, the buttons that target it, exclude it, and force its replacement. */
export function scopeToggles(session: Session) {
  const { options = {} } = session.draft;
  const lists = LISTS.map((entry) => ({ ...entry, chosen: new Set(options[entry.list]) }));
  return (urn: string) =>
    lists.map(
      ({ list, label, title, chosen }) =>
        html`<button
          class="small toggle"
          title=${title}
          aria-label="${label} ${nameOf(urn)}"
          aria-pressed=${chosen.has(urn)}
          @click=${() => toggleScope(session, list, urn)}
        >${label}</button>`,
    );
}
