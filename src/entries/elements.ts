// `stackstep/elements`: importing it defines the custom elements.
export {
  type AliasDetail,
  type SelectDetail,
  StackstepDiff,
  StackstepGraph,
  StackstepPlan,
} from "../elements/index.ts";
export { explainer, type ReasonLink } from "../plan/explain.ts";
