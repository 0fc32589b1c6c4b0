// `stackstep/elements`: importing it defines the elements, except where there are no custom elements, as on a server.
import { StackstepDiff } from "../elements/diff/diff-element.ts";
import type { AliasDetail, SelectDetail } from "../elements/events.ts";
import { StackstepGraph } from "../elements/graph/graph-element.ts";
import { StackstepPlan } from "../elements/plan/plan-element.ts";

export { explainer, type ReasonLink } from "../plan/explain.ts";
export type { AliasDetail, SelectDetail };
export { StackstepDiff, StackstepGraph, StackstepPlan };

declare global {
  interface HTMLElementTagNameMap {
    "stackstep-plan": StackstepPlan;
    "stackstep-diff": StackstepDiff;
    "stackstep-graph": StackstepGraph;
  }
  interface HTMLElementEventMap {
    "stackstep-select": CustomEvent<SelectDetail>;
    "stackstep-alias": CustomEvent<AliasDetail>;
  }
}

function define(name: keyof HTMLElementTagNameMap, element: CustomElementConstructor): void {
  if (typeof customElements !== "undefined" && !customElements.get(name)) customElements.define(name, element);
}

define("stackstep-diff", StackstepDiff);
define("stackstep-plan", StackstepPlan);
define("stackstep-graph", StackstepGraph);
