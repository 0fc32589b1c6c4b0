// `stackstep/engine`: the engine with no worker around it.
export type * from "../ports/provider.ts";
export { InitFailedError } from "../ports/provider.ts";
export { type BareEngineOptions, createEngine } from "../stack/engine.ts";
export { replay } from "../state/reducer.ts";
export * from "./common.ts";
