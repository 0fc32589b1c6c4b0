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
export type { AnyResource, InvokeOptions, ResourceAlias, ResourceOptions, Transformation } from "./options.ts";
export { all, type Input, interpolate, type Output, output, secret, type Unwrap } from "./output.ts";
export { defineProgram } from "./program.ts";
export type { StackReference } from "./stack-reference.ts";
