// `stackstep/typescript`: Pulumi's TypeScript and JavaScript programs, in a sandbox.
export type {
  PackageRegistry,
  Sandbox,
  SandboxLimits,
  SandboxOptions,
  TypeScriptProject,
} from "../../sandbox/page/options.ts";
export { createSandbox } from "../../sandbox/page/sandbox.ts";
