// `stackstep/engine`: the engine with no worker around it.
export { explainer, type ReasonLink } from "../plan/explain.ts";
export type {
  Autonaming,
  Capabilities,
  CheckRequest,
  CheckResult,
  CloudObject,
  Collected,
  ConstructResult,
  CreateRequest,
  DeleteRequest,
  DiffRequest,
  DiffResult,
  Provider,
  ProviderCallRequest,
  ProviderHost,
  ReadObjectRequest,
  UpdateRequest,
} from "../ports/provider.ts";
export { InitFailedError } from "../ports/provider.ts";
export { type BareEngineOptions, createEngine } from "../stack/engine.ts";
export { replay } from "../state/reducer.ts";
export * from "./common.ts";
