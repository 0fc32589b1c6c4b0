// Version 1 of the calls in a Frame. A call's JSON is the list of its arguments, and an answer's is its result, the empty
// text for none, or a Failure. Released clients and gateways speak this, so it gains only optional fields that an
// older peer may ignore. Any other change is a new version.

/** In Pulumi's wire form for secrets, unknowns, assets and references. */
type Value = null | boolean | number | string | Value[] | Properties;
type Properties = { [key: string]: Value };
type UrnsByProperty = Record<string, string[]>;
/** A name such as "provider-failed". The list is open. */
type ErrorCode = string;

/** What the client calls. It picks each handle, which the gateway quotes when it logs or calls back. */
export interface GatewayCalls {
  load(provider: number, plugin: Plugin, run: Run): { handshake?: Capabilities };
  /** A create or update that is no preview, and a delete, runs at most once for its `operationId`. */
  provider(provider: number, method: keyof ProviderCalls, request: unknown): unknown;
  component(provider: number, method: keyof ComponentCalls, request: unknown, monitor: number): unknown;
  unload(provider: number): void;
  schema(plugin: Plugin): string | undefined;
  collect(operationId: string): Outcome;
  /** A notice: the outcome may be forgotten. */
  acknowledge(operationId: string): void;
  /** Starts the policy packs. A pack's place in the list is its handle. */
  policies(run: Run): { name: string; version?: string }[];
  policy(pack: number, method: keyof PolicyCalls, subject: unknown): unknown;
  runProgram(monitor: number, run: Run): void;
  /** A notice. */
  stopProgram(monitor: number): void;
  end(): void;
}

/** What the gateway calls. */
export interface ClientCalls {
  monitor(monitor: number, method: keyof MonitorCalls, args: unknown[]): unknown;
  /** A notice, for a provider's log or a monitor's. */
  log(handle: number, diagnostic: Diagnostic): void;
}

export interface Failure {
  code: ErrorCode;
  message: string;
  urn?: string;
  /** With `reasons`, for the code "init-failed". */
  object?: CloudObject;
  reasons?: string[];
}

export interface ProviderCalls {
  checkConfig(request: CheckRequest): CheckResult;
  diffConfig(request: DiffRequest): DiffResult;
  configure(request: { urn: string; id: string; args: Properties }): Capabilities;
  check(request: CheckRequest): CheckResult;
  diff(request: DiffRequest): DiffResult;
  create(request: Change & { inputs: Properties; preview: boolean }): CloudObject;
  read(request: {
    urn: string;
    id: string;
    inputs?: Properties;
    outputs?: Properties;
    timeout?: number;
  }): CloudObject | undefined;
  update(request: Change & DiffRequest & { preview: boolean }): { outputs: Properties; refreshBeforeUpdate?: boolean };
  delete(request: Change & { id: string; oldInputs: Properties; oldOutputs: Properties }): void;
  invoke(request: { token: string; args: Properties; preview: boolean }): InvokeResult;
  getSchema(): string;
  cancel(): void;
}

export interface ComponentCalls {
  construct(request: Registration): { urn: string; outputs: Properties; outputDependencies?: UrnsByProperty };
  call(request: { token: string; args: Properties; argDependencies: UrnsByProperty }): CallResult;
}

export interface PolicyCalls {
  remediate(resource: PolicyResource): { policy: string; properties?: Properties; diagnostic?: string }[];
  analyze(resource: PolicyResource): Violation[];
  analyzeStack(resources: PolicyResource[]): Violation[];
}

export interface MonitorCalls {
  supportsFeature(id: string): boolean;
  registerPackage(plugin: Plugin): string;
  registerResource(request: Registration): Registered;
  registerResourceOutputs(urn: string, outputs: Properties): void;
  readResource(request: Declaration & { id: string }): Registered;
  invoke(request: InvokeRequest & { parent?: string; dependsOn?: string[] }): InvokeResult;
  call(request: InvokeRequest & { argDependencies?: UrnsByProperty }): CallResult;
}

interface Run {
  organization: string;
  project: string;
  stack: string;
  config: Properties;
  preview: boolean;
  parallel: number;
}

interface Plugin {
  name: string;
  version?: string;
  pluginDownloadURL?: string;
  parameterization?: { name: string; version: string; value: string };
}

type Position = { line: number; column: number; offset: number };
type Range = { file?: string; start: Position; end: Position };

interface Diagnostic {
  severity: "debug" | "info" | "info#err" | "warning" | "error";
  message: string;
  code?: ErrorCode;
  urn?: string;
  ephemeral?: boolean;
  range?: Range;
}

interface Capabilities {
  acceptSecrets?: boolean;
  acceptResources?: boolean;
  acceptOutputs?: boolean;
  supportsPreview?: boolean;
  supportsAutonaming?: boolean;
}

type CloudObject = { id: string; outputs: Properties; inputs?: Properties; refreshBeforeUpdate?: boolean };
type Change = { urn: string; timeout: number; operationId: string };
type CheckRequest = { urn: string; olds: Properties; news: Properties; randomSeed: string; autonaming?: Autonaming };
type Autonaming = { mode: "propose" | "enforce" | "disable"; proposedName: string };
type CheckFailure = { property: string; reason: string };
type CheckResult = { inputs: Properties; failures?: CheckFailure[] };
type InvokeRequest = Caller & { token: string; args?: Properties };
type InvokeResult = { outputs: Properties; failures?: CheckFailure[]; unknown?: boolean };
type CallResult = InvokeResult & { outputDependencies?: UrnsByProperty };

type Outcome =
  | { status: "succeeded"; id?: string; outputs?: Properties; refreshBeforeUpdate?: boolean }
  | { status: "init-failed"; object: CloudObject; reasons: string[] }
  | { status: "failed"; message: string }
  | { status: "unknown" };

interface DiffRequest {
  urn: string;
  id: string;
  oldInputs: Properties;
  oldOutputs: Properties;
  news: Properties;
  ignoreChanges: string[];
}

interface DiffResult {
  changes: "none" | "some" | "unknown";
  diffs?: string[];
  replaces?: string[];
  stables?: string[];
  deleteBeforeReplace?: boolean;
  detailedDiff?: Record<string, { kind: `${"add" | "delete" | "update"}${"" | "-replace"}`; inputDiff?: boolean }>;
  guessed?: boolean;
}

/** The provider that a request chooses, and the special values that its caller understands. */
interface Caller {
  provider?: string;
  version?: string;
  pluginDownloadURL?: string;
  packageRef?: string;
  acceptSecrets?: boolean;
  acceptResources?: boolean;
}

interface Declaration extends Caller {
  type: string;
  name: string;
  inputs?: Properties;
  parent?: string;
  dependencies?: string[];
  additionalSecretOutputs?: string[];
  source?: { range: Range; properties?: Record<string, Range> };
}

interface Alias {
  urn?: string;
  name?: string;
  type?: string;
  stack?: string;
  project?: string;
  parent?: string;
  noParent?: boolean;
}

interface Registration extends Declaration {
  custom?: boolean;
  remote?: boolean;
  propertyDependencies?: UrnsByProperty;
  providers?: Record<string, string>;
  protect?: boolean;
  deleteBeforeReplace?: boolean;
  ignoreChanges?: string[];
  replaceOnChanges?: string[];
  replaceWith?: string[];
  replacementTrigger?: Value;
  hideDiffs?: string[];
  aliases?: Alias[];
  import?: string;
  customTimeouts?: { create?: string; update?: string; delete?: string; read?: string };
  retainOnDelete?: boolean;
  deletedWith?: string;
  supportsPartialValues?: boolean;
  supportsResultReporting?: boolean;
  /** These two name what was lent, and so are sent only from version 2. */
  transforms?: string[];
  hooks?: { [moment in `${"before" | "after"}${"Create" | "Update" | "Delete"}` | "onError"]?: string[] };
  reads?: Record<string, { urn: string; output: string }[]>;
}

interface Registered {
  urn: string;
  id: string;
  outputs: Properties;
  settled: boolean;
  failed?: "failed" | "skipped" | "not-targeted";
  propertyDependencies?: UrnsByProperty;
}

type PolicySubject = { urn: string; type: string; name: string; properties: Properties };

interface PolicyResource extends PolicySubject {
  options: {
    protect: boolean;
    ignoreChanges: string[];
    deleteBeforeReplace?: boolean;
    additionalSecretOutputs: string[];
    aliases: string[];
    customTimeouts: { create?: number; update?: number; delete?: number; read?: number };
    parent?: string;
  };
  provider?: PolicySubject;
  parent?: string;
  dependencies: string[];
  propertyDependencies: UrnsByProperty;
}

interface Violation {
  policy: string;
  level: "advisory" | "mandatory" | "remediate" | "disabled";
  severity?: "low" | "medium" | "high" | "critical";
  message: string;
  urn?: string;
}
