/** The modules of Pulumi's SDK, and of its libraries, that the build leaves out and the sandbox replaces. */
export const LEFT_OUT = [
  "@grpc/grpc-js/index.js",
  "@opentelemetry/api/index.js",
  "@pulumi/pulumi/automation/index.js",
  "@pulumi/pulumi/provider/index.js",
  "@pulumi/pulumi/runtime/closure/serializeClosure.js",
  "@pulumi/pulumi/runtime/closure/codePaths.js",
] as const;
