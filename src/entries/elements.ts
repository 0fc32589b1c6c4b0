// `stackstep/elements`: importing it defines the custom elements.
export * from "../elements/index.ts";
export { explainer, type ReasonLink } from "../plan/explain.ts";
