// The DOM events that the elements send to their host.
import type { ResourceChange } from "../model/changes.ts";
import type { Alias } from "../model/goal.ts";

/** Both are `undefined` when the user clears the selection. */
export interface SelectDetail {
  readonly urn: string | undefined;
  readonly change: ResourceChange | undefined;
}

/** The user wants `alias` added to the resource `urn`, so that it keeps the object of `from`. */
export interface AliasDetail {
  readonly urn: string;
  readonly from: string;
  readonly alias: Alias;
  readonly change: ResourceChange;
}

export function announce(host: HTMLElement, type: "stackstep-select", detail: SelectDetail): void;
export function announce(host: HTMLElement, type: "stackstep-alias", detail: AliasDetail): void;
export function announce(host: HTMLElement, type: string, detail: unknown): void {
  host.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
}
