// `stackstep/program`: programs as functions, and dynamic providers.
export { isUnknown } from "../model/values.ts";
export { archive, asset } from "../program/functions/assets.ts";
export type { ErrorHookArguments, HookArguments } from "../program/functions/callback-types.ts";
export type { Config } from "../program/functions/config.ts";
export type {
  Component,
  DynamicResourceOptions,
  ProgramContext,
  Resource,
} from "../program/functions/context-types.ts";
export { defineDynamicProvider } from "../program/functions/dynamic.ts";
export type {
  DefinedDynamicProvider,
  DynamicBinding,
  DynamicConfig,
  DynamicIdentity,
  DynamicMethods,
} from "../program/functions/dynamic-types.ts";
export type {
  AnyResource,
  Hook,
  InvokeOptions,
  InvokeTransform,
  ResourceAlias,
  ResourceOptions,
  Transform,
  Transformation,
} from "../program/functions/option-types.ts";
export { all, interpolate, output, secret } from "../program/functions/output.ts";
export type { Input, Output, Unwrap } from "../program/functions/output-types.ts";
export { defineProgram } from "../program/functions/program.ts";
export type { StackReference } from "../program/functions/stack-reference.ts";
