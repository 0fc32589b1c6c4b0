// `stackstep/elements`: importing it defines the custom elements.
export * from "../elements/index.ts";
