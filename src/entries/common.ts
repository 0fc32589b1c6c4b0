// What the page's client and the bare engine both export: the API's types, its errors, and readers for its values.
export type * from "../api/cloud.ts";
export { editorPackages } from "../api/editor-packages.ts";
export type * from "../api/engine.ts";
export type * from "../api/operations.ts";
export { RunError } from "../api/run-error.ts";
export type * from "../api/schemas.ts";
export type * from "../api/stack.ts";
export { decodeText } from "../formats/text.ts";
export type * from "../model/changes.ts";
export { type ErrorCode, type ErrorDetails, StackstepError } from "../model/errors.ts";
export type * from "../model/events.ts";
export type * from "../model/goal.ts";
export type * from "../model/journal.ts";
export { type PropertyPath, parsePath, valueAt } from "../model/paths.ts";
export type * from "../model/reasons.ts";
export type { CustomTimeouts, Instance, PendingOperation, ResourceState, Snapshot } from "../model/resource.ts";
export { mergedProperties } from "../model/resource.ts";
export type * from "../model/run.ts";
export type * from "../model/source.ts";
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
export type * from "../ports/dynamic.ts";
export type * from "../ports/packages.ts";
export type * from "../ports/policy.ts";
export type * from "../ports/program.ts";
