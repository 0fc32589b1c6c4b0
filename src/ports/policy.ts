import type { CustomTimeouts } from "../model/resource.ts";
import type { Properties } from "../model/values.ts";

type Awaitable<T> = T | Promise<T>;

export type EnforcementLevel = "advisory" | "mandatory" | "remediate" | "disabled";

export interface PolicyProvider {
  readonly urn: string;
  readonly type: string;
  readonly name: string;
  readonly properties: Properties;
}

/** `properties` holds a resource's inputs or, for the whole stack, its outputs. */
export interface PolicyResource extends PolicyProvider {
  readonly options: {
    readonly protect: boolean;
    readonly ignoreChanges: readonly string[];
    readonly deleteBeforeReplace?: boolean | undefined;
    readonly additionalSecretOutputs: readonly string[];
    readonly aliases: readonly string[];
    readonly customTimeouts: CustomTimeouts;
    readonly parent?: string | undefined;
  };
  readonly provider?: PolicyProvider | undefined;
  readonly parent?: string | undefined;
  readonly dependencies: readonly string[];
  readonly propertyDependencies: Readonly<Record<string, readonly string[]>>;
}

export interface Violation {
  readonly policy: string;
  /** One at "remediate" that no remediation mended counts as mandatory. "disabled" says that the policy does not apply. */
  readonly level: EnforcementLevel;
  readonly message: string;
  readonly severity?: "low" | "medium" | "high" | "critical" | undefined;
  /** For a policy on the whole stack: the resource at fault. */
  readonly urn?: string | undefined;
}

/** With neither `properties` nor `diagnostic`, it says that the policy does not apply. */
export interface Remediation {
  readonly policy: string;
  /** The resource's new inputs. */
  readonly properties?: Properties | undefined;
  /** A warning, given in place of a change. */
  readonly diagnostic?: string | undefined;
}

export interface PolicyPack {
  readonly name: string;
  readonly version?: string | undefined;
  /** The names of those on a resource and on the whole stack, so that summary events can say which have passed. */
  readonly policyNames?: { readonly resource?: readonly string[]; readonly stack?: readonly string[] } | undefined;
  remediate?(resource: PolicyResource): Awaitable<readonly Remediation[]>;
  analyze?(resource: PolicyResource): Awaitable<readonly Violation[]>;
  analyzeStack?(resources: readonly PolicyResource[]): Awaitable<readonly Violation[]>;
}
