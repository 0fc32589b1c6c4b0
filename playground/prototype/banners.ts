// What the user should know, or could do, before reading the plan.

import { html, nothing } from "lit";
import { type ErrorCode, type RunResult, StackstepError } from "stackstep";
import { downloadState } from "../files/download.ts";
import { orphansPanel, recoveryPanel } from "../panels/recovery-panel.ts";
import { refreshSummary, runSummary } from "../panels/summary.ts";
import { isTypeScript } from "../scene/program-text.ts";
import { nameOf } from "../session/names.ts";
import type { Run } from "../session/run.ts";
import type { Session } from "../session/session.ts";
import { registryUrl } from "../site.ts";
import { messageOf, notice } from "../ui/notices.ts";
import { action } from "../ui/section.ts";
import { someOf } from "../ui/values.ts";
import { askToRepair } from "./repair.ts";

const DONE = { deploy: "Deployed", refresh: "Refreshed", destroy: "Destroyed", recover: "Recovered", "other tab": "" };
/** Failures that are no fault of the program or of a provider. */
const OBSTACLES: Partial<Record<ErrorCode, string>> = {
  locked: "The stack is locked.",
  unauthorized: "Not allowed.",
  "storage-unavailable": "The stack's storage is out of reach.",
};
const MAX_NAMED = 4;

function runBanner(session: Session, { kind, status, events }: Run, { changes, preview, diagnostics }: RunResult) {
  const next = action(session.simulated ? "Show the next plan" : "Close", () => session.showPlan());
  const summary = (kind === "refresh" ? refreshSummary : runSummary)(changes);
  const say = (title: string, text: string) => html`<strong>${title}</strong> ${text}`;
  if (status === "interrupted") {
    return notice("warn", say("You pulled the plug.", "The engine knows only what its journal had recorded."), next);
  }
  if (kind === "recover" && status === "succeeded") {
    return session.view.info.pending > 0 ? nothing : notice("good", say("Recovered:", "nothing is pending."), next);
  }
  const quiet = kind === "refresh" ? "the state matches the cloud" : "nothing changed";
  if (status === "succeeded") return notice("good", say(`${DONE[kind]}:`, `${summary || quiet}.`), next);
  const kept = `The state keeps all that was done${summary ? `: ${summary}` : ""}.`;
  const obstacle = diagnostics.map(({ code }) => code && OBSTACLES[code]).find(Boolean);
  if (obstacle && session.shared)
    return notice("error", say(obstacle, preview || changes.length === 0 ? "Nothing was changed." : kept), next);
  // Some programs never do as their preview says. Where nothing is at stake, they can be tried all the same.
  if (session.simulated && !session.shared && diagnostics.some(({ code }) => code === "plan-violation")) {
    const why = "A program can do that if it reads the clock, or makes a resource inside an apply.";
    const anyway = action("Deploy anyway", () => session.start("deploy", { unheld: true }));
    return notice("error", say("Stopped at a step that its preview did not show.", `${why} ${kept}`), [anyway, next]);
  }
  if (preview && status === "failed")
    return notice("error", say("Failed.", "Its preview has errors, so nothing was changed."), next);
  const outcome = events.length === 0 ? "Nothing was changed." : kept;
  return status === "cancelled"
    ? notice("warn", say("Cancelled.", outcome), next)
    : notice("error", say("Failed.", outcome), next);
}

function scopeBanner(session: Session) {
  const { options = {} } = session.draft;
  const part = (label: string, urns: readonly string[] = []) =>
    urns.length === 0 ? nothing : html`${label} ${someOf(urns.map(nameOf), MAX_NAMED)}. `;
  const skipped = new Set(session.planner.changes.filter(({ status }) => status === "skipped").map(({ urn }) => urn));
  const waiting = options.replace?.filter((urn) => skipped.has(urn));
  const parts = [
    part("Only targeting", options.targets),
    part("Excluding", options.exclude),
    part(
      "Forcing the replacement of",
      options.replace?.filter((urn) => !skipped.has(urn)),
    ),
    part("Left out of this run, and to be replaced by a later one:", waiting),
  ];
  if (parts.every((item) => item === nothing)) return nothing;
  const clear = () => session.setOptions({ targets: [], exclude: [], replace: [] });
  return notice(waiting?.length ? "warn" : "info", parts, action("Clear", clear));
}

function offers(session: Session, result: RunResult | undefined, showConfig: () => void) {
  const has = (code: string) => result?.diagnostics.some((d) => d.code === code && d.severity === "error");
  const fill = action("Use placeholders", () => session.edit({ placeholders: true }));
  return [
    has("missing-config")
      ? notice("info", "The program needs config that this stack does not have.", [
          session.simulated && !session.draft.placeholders ? fill : nothing,
          action("Set config", showConfig),
        ])
      : nothing,
    session.draft.endpoints?.gateway && (has("unauthorized") || has("provider-unreachable"))
      ? notice(
          "info",
          "If the gateway has started again, it has a new token. Open the new link that it printed, or paste that under Connection.",
        )
      : nothing,
    has("integrity")
      ? notice(
          "warn",
          "The state fails the integrity check, so nothing can run on it.",
          action("Repair…", () => askToRepair(session)),
        )
      : nothing,
  ];
}

/** It is no dialog, since the question comes while an import is being typed. */
function downloadBanner(session: Session) {
  const wanted = session.scripts.awaited(session.draft);
  if (wanted.length === 0) return nothing;
  const names = wanted.map(({ name, range }) => (range === "latest" ? name : `${name} ${range}`));
  const agree = () => {
    session.scripts.agree(wanted);
    session.edit({});
  };
  const text = html`The program imports <strong>${names.join(", ")}</strong>, which ${registryUrl()?.host} can supply, with
    all that ${wanted.length === 1 ? "it depends" : "they depend"} on. Install scripts never run.`;
  return notice("info", text, action("Download the packages", agree));
}

function linkBanner(session: Session) {
  const { draft } = session;
  if (session.simulated || !draft.fromLink || draft.hosted || !isTypeScript(draft)) return nothing;
  const text = html`<strong>This program came from a link.</strong> Even a preview gives its code this stack's config and
    secrets, and lets it call the real providers. Read it first.`;
  return notice(
    "warn",
    text,
    action("Let it run on this stack", () => session.edit({ fromLink: false })),
  );
}

function conflictBanner(session: Session) {
  const { keeper } = session;
  if (!keeper.conflict) return nothing;
  const text = html`<strong>Another tab has also changed</strong> ${someOf(keeper.conflict.parts, MAX_NAMED)}. Nothing
    here is saved or run until you choose.`;
  const choices = [
    action("Keep mine", () => session.settle("mine")),
    action("Take theirs", () => session.settle("theirs")),
  ];
  return html`<div role="alert">${notice("warn", text, choices)}</div>`;
}

/** A team's stack has banners of its own. */
function troubleBanner({ lookout: { trouble }, shared }: Session) {
  if (!trouble || shared) return nothing;
  const isGone = trouble instanceof StackstepError && trouble.code === "not-found";
  const text = isGone ? "Another tab has removed, renamed or moved this stack." : messageOf(trouble);
  return notice(
    "error",
    text,
    action("Reload", () => location.reload()),
  );
}

export function planBanners(session: Session, showConfig: () => void) {
  const { run, planner, log } = session;
  if (log) {
    const text = html`The event log <strong>${log.name}</strong>. It has no bearing on this stack.`;
    return notice(
      "info",
      text,
      action("Back to the plan", () => session.showPlan()),
    );
  }
  if (run) return run.result && [runBanner(session, run, run.result), offers(session, run.result, showConfig)];
  return [scopeBanner(session), offers(session, planner.result, showConfig)];
}

/** What holds for the stack, whichever tab is open. */
export function stackBanners(session: Session) {
  const { info } = session.view;
  return [
    conflictBanner(session),
    troubleBanner(session),
    info.unsaved
      ? notice(
          "error",
          session.shared
            ? "Part of the last run has not reached the team's backend. It waits in this browser, so keep this tab open, or open the stack here again, until the backend is back."
            : "The browser refused a write, so part of the state is only in this tab. Download it before you close the tab.",
          action("Download the state", () => downloadState(session)),
        )
      : nothing,
    info.previewOnly
      ? notice("info", "Real providers made this state. The simulation previews against it, and never changes it.")
      : nothing,
    linkBanner(session),
    downloadBanner(session),
    orphansPanel(session),
    recoveryPanel(session),
  ];
}
