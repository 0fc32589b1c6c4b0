// The flags that the engine's operations share, in groups.
import type { FlagTable, FlagValues } from "./arguments.ts";

export const FLAGS = {
  stack: {
    state: { value: "FILE", help: "The stack's state, as `pulumi stack export` writes it" },
    backend: { value: "URL", help: "A team's backend, in place of --state: file://, s3://, or a gateway's" },
    stack: {
      value: "NAME",
      help: "The stack's name. The state's if absent, or else dev. With --backend, also PROJECT/STACK",
    },
    config: { value: "KEY=VALUE", many: true, help: "A config value" },
    secret: { value: "KEY=VALUE", many: true, help: "A config value that is a secret" },
    "config-file": { value: "FILE", help: "Read it in place of the Pulumi.<stack>.yaml beside the program" },
    "save-config": { help: "With --backend: store that file's values in the team's config" },
    json: { help: "Print Pulumi's JSON engine events, one a line" },
    "show-secrets": { help: "Print secrets in the clear" },
    parallel: { value: "N", help: "The most provider calls at once. 32 if absent" },
    repair: { help: "First repair a state that fails the integrity check" },
    wait: { help: "Wait for another run on the same state to end" },
    // Only an update uses these, but a script can pass the same flags to each of its commands.
    placeholders: { help: "Under simulation, fill missing config with marked stand-ins" },
    "allow-read": { value: "DIR", many: true, help: "Let the program read files in this folder too" },
    "stack-reference": { value: "NAME=FILE", many: true, help: "The state of a stack that the program refers to" },
  },
  providers: {
    schema: { value: "FILE", many: true, help: "A package's Pulumi schema" },
    provider: { value: "PACKAGE=URL", many: true, help: "A real provider, served over Connect" },
    "provider-header": { value: "NAME=VALUE", many: true, help: "A header for the calls to each --provider" },
    "grpc-web": { help: "Call each --provider over gRPC-Web" },
    plugins: { help: "Use the Pulumi plugins and Terraform providers that are installed" },
    plugin: { value: "PACKAGE=PATH", many: true, help: "Use this plugin. Implies --plugins" },
    terraform: { value: "PACKAGE=PATH", many: true, help: "Use this Terraform provider. Implies --plugins" },
    gateway: { value: "URL", help: "Use a running gateway, with the token in STACKSTEP_GATEWAY_TOKEN" },
  },
  update: {
    replace: { value: "RESOURCE", many: true, help: "Replace it even if nothing changed" },
    plan: { value: "FILE", help: "Refuse any step outside this saved plan" },
  },
  targets: {
    target: { value: "RESOURCE", many: true, help: "Change only this: a name, a URN or a glob of URNs" },
    "target-dependents": { help: "Also change what depends on the targets" },
    exclude: { value: "RESOURCE", many: true, help: "Leave this as it is" },
    "exclude-dependents": { help: "Also leave what depends on the exclusions" },
    "expect-no-changes": { help: "Fail if there are changes" },
  },
  change: {
    refresh: { help: "Refresh the state first" },
    "continue-on-error": { help: "Go on with what does not depend on a failed resource" },
    "exclude-protected": { help: "Leave protected resources, and what they need, as they are" },
    "ignore-protect": { help: "Delete and replace protected resources like any other" },
  },
  runProgram: {
    "run-program": {
      help: "Run the program in a refresh or a destroy, for its providers' config. Or set PULUMI_RUN_PROGRAM",
    },
  },
  savePlan: { "save-plan": { value: "FILE", help: "Save the plan, for `up --plan`" } },
  previewOnly: { "preview-only": { help: "Show what would happen, and change nothing" } },
} as const satisfies Record<string, FlagTable>;

type Groups = typeof FLAGS;
export type RunFlags = FlagValues<Groups["stack"] & Groups["providers"] & Groups["update"] & Groups["targets"]> &
  FlagValues<Groups["change"] & Groups["savePlan"] & Groups["previewOnly"]>;
