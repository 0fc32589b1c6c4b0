// What the page's client and the bare engine both export: the API's types, its errors, and readers for its values.
export type { Fault, SimulatedCloud, SimulatedObject, SimulationSettings } from "../api/cloud.ts";
export { editorPackages } from "../api/editor-packages.ts";
export type {
  Connection,
  Engine,
  EngineOptions,
  GatewayEndpoint,
  MoveOptions,
  ProviderEndpoint,
  StackOptions,
} from "../api/engine.ts";
export type {
  ChangeOptions,
  Inspection,
  OperationOptions,
  PreviewOptions,
  ProgramFolder,
  ProgramInfo,
  /** @deprecated Use `UpOptions` or `PreviewOptions`. */
  ProgramOptions,
  ProgramSource,
  UpOptions,
  YamlProgram,
} from "../api/operations.ts";
export { RunError } from "../api/run-error.ts";
export type { PackageSummary, SchemaExcerpt, SchemaSource } from "../api/schemas.ts";
export type {
  ExportOptions,
  ImportOptions,
  Orphan,
  Repair,
  Stack,
  StackRef,
  StackSummary,
  StateEdit,
  UpdateDetails,
  UpdateKind,
  UpdateSummary,
} from "../api/stack.ts";
export { decodeText } from "../formats/text.ts";
export type { ChangeCounts, ChangeOp, PropertyChange, ResourceChange } from "../model/changes.ts";
export { type ErrorCode, type ErrorDetails, StackstepError } from "../model/errors.ts";
export type {
  EngineEvent,
  /** @deprecated Use `EngineEvent`. */
  EventBody,
} from "../model/events.ts";
export type {
  /** @deprecated A part of `Registration` and `InvokeRequest`. Use those. */
  Accepts,
  Alias,
  CallRequest,
  CallResult,
  CheckFailure,
  InvokeRequest,
  InvokeResult,
  PluginSpec,
  /** @deprecated A part of `Registration` and `InvokeRequest`. Use those. */
  ProviderChoice,
  ReadRequest,
  Registered,
  Registration,
  TimeoutOptions,
} from "../model/goal.ts";
export type { Edit, JournalEntry } from "../model/journal.ts";
export { type PropertyPath, parsePath, valueAt } from "../model/paths.ts";
export type {
  Cause,
  Reason,
  /** @deprecated Use `Reason`. */
  Why,
} from "../model/reasons.ts";
export type { CustomTimeouts, Instance, PendingOperation, ResourceState, Snapshot } from "../model/resource.ts";
export { mergedProperties } from "../model/resource.ts";
export type {
  DeploymentOptions,
  ImportEntry,
  ImportSpec,
  RecoveryDecision,
  RunResult,
  UpdatePlan,
} from "../model/run.ts";
export type { Diagnostic, ResourceSource, Severity, SourcePosition, SourceRange } from "../model/source.ts";
export type { DetailedDiff, DiffKind, PropertyDiff, StepOp, StepReport } from "../model/steps.ts";
export { parseUrn, type UrnParts } from "../model/urn.ts";
export {
  type Archive,
  type Asset,
  isArchive,
  isAsset,
  isPlainObject,
  isResourceReference,
  isSealedSecret,
  isSecret,
  isUnknown,
  type Properties,
  type ResourceReference,
  type SealedSecret,
  type Secret,
  secret,
  type Value,
} from "../model/values.ts";
export type { Callback } from "../ports/callbacks.ts";
export type {
  /** @deprecated Make a provider with `defineDynamicProvider`. */
  DynamicAnswer,
  /** @deprecated Make a provider with `defineDynamicProvider`. */
  DynamicCall,
  /** @deprecated Make a provider with `defineDynamicProvider`. */
  DynamicMethod,
  DynamicProvider,
} from "../ports/dynamic.ts";
export type {
  MemberShape,
  PackageSchema,
  Packages,
  PropertyShape,
  PropertyShapes,
  TypeShape,
} from "../ports/packages.ts";
export type {
  EnforcementLevel,
  PolicyPack,
  PolicyProvider,
  PolicyResource,
  Remediation,
  Violation,
} from "../ports/policy.ts";
export type { Monitor, Program, RunInfo } from "../ports/program.ts";
