export { isUnknown } from "../../model/values.ts";
export { archive, asset } from "./assets.ts";
export type { Config } from "./config.ts";
export type { Component, DynamicResourceOptions, ProgramContext, Resource } from "./context-types.ts";
export { defineDynamicProvider } from "./dynamic.ts";
export type {
  DefinedDynamicProvider,
  DynamicBinding,
  DynamicConfig,
  DynamicIdentity,
  DynamicMethods,
} from "./dynamic-types.ts";
export type { AnyResource, InvokeOptions, ResourceAlias, ResourceOptions, Transformation } from "./option-types.ts";
export { all, interpolate, output, secret } from "./output.ts";
export type { Input, Output, Unwrap } from "./output-types.ts";
export { defineProgram } from "./program.ts";
export type { StackReference } from "./stack-reference.ts";
