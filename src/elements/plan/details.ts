// Everything about the selected resource.
import { html, nothing } from "lit";
import type { ResourceChange } from "../../model/changes.ts";
import type { Alias } from "../../model/goal.ts";
import { STACK_TYPE } from "../../model/urn.ts";
import { icon } from "../icons.ts";
import { prose } from "../markup.ts";
import { count, shortName } from "../wording.ts";
import { messageList } from "./messages.ts";
import type { Plan } from "./plan.ts";
import { stepTag } from "./row.ts";

export interface DetailActions {
  select(urn: string | undefined): void;
  /** Absent if the host cannot edit the program. */
  readonly addAlias: (() => void) | undefined;
}

/** A longer chain keeps its two ends: the resource, and the root cause. */
const LONGEST_CHAIN = 24;

export function detailsView(change: ResourceChange, plan: Plan, actions: DetailActions) {
  const messages = plan.messagesOf(change.urn);
  const status = plan.statusOf(change.urn);
  const part = (title: string, content: unknown) =>
    html`<div class="part"><b class="label">${title}</b>${content}</div>`;
  const chain = plan.explain(change.urn);
  const diff = (title: string, listed: ResourceChange["diff"] = []) =>
    listed.length > 0 ? part(title, html`<stackstep-diff .diff=${listed}></stackstep-diff>`) : nothing;
  return html`<div class="details" role="group" aria-label="Details of ${change.name}" tabindex="0">
    <div class="title">
      <b class="name">${change.name}</b>
      ${stepTag(change, plan.ended)}
      ${change.protect ? html`<span class="tag same">${icon("lock")} protected</span>` : nothing}
      <button class="plain close" aria-label="Close details" @click=${() => actions.select(undefined)}>${icon("close")}</button>
    </div>
    ${change.rename ? renameOffer(change.rename, actions) : nothing}
    ${status ? part("Status", html`<span class="text">${status.slice(0, 10_000)}</span>`) : nothing}
    ${messages.length > 0 ? messageList(messages, false) : nothing}
    ${chain.length > 0 ? part("Why", chainView(chain, change.urn, plan, actions)) : nothing}
    ${change.op === "replace" ? part("Order", orderOf(change)) : nothing}
    ${diff("Properties", change.diff)} ${diff(change.type === STACK_TYPE ? "Outputs" : "In the state", change.stateDiff)}
    ${change.ignored?.length ? part("Ignored changes", html`<code>${change.ignored.join(", ")}</code>`) : nothing}
    <slot name="actions"></slot>
    ${part("URN", html`<code class="muted">${change.urn}</code>`)}
  </div>`;
}

function chainView(chain: ReturnType<Plan["explain"]>, own: string, plan: Plan, actions: DetailActions) {
  const link = ({ urn, text }: (typeof chain)[number]) => {
    const elsewhere = urn !== own && plan.get(urn);
    return html`<li>${prose(text)}
      ${elsewhere ? html`<button class="plain jump" @click=${() => actions.select(urn)}>Show ${elsewhere.name}</button>` : nothing}</li>`;
  };
  if (chain.length <= LONGEST_CHAIN) return html`<ol class="chain">${chain.map(link)}</ol>`;
  const half = LONGEST_CHAIN / 2;
  return html`<ol class="chain">
    ${chain.slice(0, half).map(link)}
    <li class="muted">${count(chain.length - LONGEST_CHAIN)} more links</li>
    ${chain.slice(-half).map(link)}
  </ol>`;
}

function orderOf({ deleteFirst, certainty, status, reason }: ResourceChange) {
  const order = deleteFirst
    ? "The old object is deleted first, and then the new one is made. In between there is none."
    : "The new object comes first, and the old one goes at the end of the update.";
  const doubt =
    reason && "causes" in reason && reason.causes.some(({ unknown }) => !unknown)
      ? " The real provider replaces it only for certain values. The simulation always does."
      : " The replacing value is not known yet, so the update may find that no replacement is needed.";
  return html`<p>${order}${certainty === "may" && status === "planned" ? doubt : nothing}</p>`;
}

function renameOffer({ from, alias }: NonNullable<ResourceChange["rename"]>, actions: DetailActions) {
  return html`<div class="offer">
    <p>
      This looks like <code>${shortName(from)}</code> under a new name or parent. As planned, its object is deleted and
      another is made. The alias <code>${aliasText(alias)}</code> would keep it.
    </p>
    ${actions.addAlias ? html`<button @click=${actions.addAlias}>Add alias</button>` : nothing}
  </div>`;
}

function aliasText(alias: Alias): string {
  const parts = Object.entries(alias).filter(([, value]) => value !== undefined);
  return alias.urn ?? `{ ${parts.map(([key, value]) => `${key}: ${value}`).join(", ")} }`;
}
