// Makes a simulated cloud's calls slow, or makes them fail.
import { html } from "lit";
import type { Fault, SimulationSettings } from "stackstep";
import type { Session } from "../session/session.ts";
import { ask } from "../ui/dialog.ts";
import { choice, field, text } from "../ui/forms.ts";
import { icon } from "../ui/icons.ts";
import { list } from "../ui/list.ts";
import { attempt } from "../ui/notices.ts";
import { section } from "../ui/section.ts";
import { resourcesOf } from "./summary.ts";

const SLOW_MS = 2000;
const EFFECTS = {
  error: "fails, and changes nothing",
  unhealthy: "leaves the object unhealthy",
  lost: "does its work, but the answer is lost",
  slow: "is slow",
};
const METHODS = {
  create: "Create",
  update: "Update",
  delete: "Delete",
  read: "Read",
  check: "Check",
  diff: "Diff",
  invoke: "Invoke",
  "": "Any call",
};

function describe({ method, resource, fail, delayMs, times }: Fault): string {
  const effects = [delayMs && `takes ${delayMs / 1000} s`, fail && EFFECTS[fail]].filter(Boolean).join(" and ");
  const often = times === undefined ? "every time" : times === 1 ? "once" : `${times} times`;
  return `${METHODS[method ?? ""]}${resource ? ` of ${resource}` : ""} ${effects} (${often})`;
}

function faultOf(form: FormData): Fault {
  const effect = text(form, "effect") as keyof typeof EFFECTS;
  return {
    method: (text(form, "method") || undefined) as Fault["method"],
    resource: text(form, "resource") || undefined,
    times: Number(text(form, "times")) || undefined,
    ...(effect === "slow" ? { delayMs: SLOW_MS } : { fail: effect }),
  };
}

/** Runs use faults up. */
const faultsIn = (settings: SimulationSettings | undefined) =>
  settings?.faults?.filter(({ times }) => times !== 0) ?? [];
export const faultsOf = ({ view }: Session): Fault[] => faultsIn(view.settings);

const save = (session: Session, faults: Fault[]) => session.apply(({ cloud }) => cloud.configure({ faults }));

function askToAdd(session: Session) {
  const names = resourcesOf(session).map(({ name }) => name);
  return ask({
    title: "Add a fault",
    body: html`<div class="fields">
        ${choice("Call", "method", METHODS)}
        ${field("Resource", "resource", { placeholder: "Any resource", suggestions: names })}
      </div>
      ${choice("What happens", "effect", Object.fromEntries(Object.entries(EFFECTS).map(([k, v]) => [k, `It ${v}`])))}
      ${choice("How often", "times", { 1: "Once", always: "Every time" })}`,
    confirm: "Add",
    submit: (form) => save(session, [...faultsOf(session), faultOf(form)]),
  });
}

/** `settings` are the cloud's at the moment that is shown. */
export function faultsPanel(session: Session, editable: boolean, settings = session.view.settings) {
  const faults = faultsIn(settings);
  const without = (fault: Fault) => faults.filter((other) => other !== fault);
  const row = (fault: Fault) => html`<div class="entry">
    ${icon("bolt")}<span class="grow">${describe(fault)}</span>
    <button class="quiet small" aria-label="Remove: ${describe(fault)}" ?disabled=${!editable} @click=${() => attempt(() => save(session, without(fault)))}>${icon("close")}</button>
  </div>`;
  const tools = html`<button class="small" ?disabled=${!editable} @click=${() => askToAdd(session)}>${icon("plus")}Add a fault…</button>`;
  const about = "Make a provider call fail or take its time, then deploy and see what the engine keeps.";
  return section(
    { title: "Faults", tools, about },
    list("Faults", faults, (fault) => fault, row),
  );
}
