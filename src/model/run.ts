import type { ChangeCounts, ResourceChange } from "./changes.ts";
import type { Diagnostic } from "./source.ts";
import type { Properties } from "./values.ts";

/** An update plan in the JSON form of `pulumi preview --save-plan`, with a `stackstep.version` beside Pulumi's fields. */
export type UpdatePlan = Properties;

/** In a list of URNs, `*` matches within one part of a URN and `**` across parts. */
export interface DeploymentOptions {
  /** The most provider calls that change or read objects at once. As many resources again are checked and diffed. 32 if absent. */
  readonly parallel?: number | undefined;
  readonly targets?: readonly string[] | undefined;
  readonly targetDependents?: boolean | undefined;
  readonly exclude?: readonly string[] | undefined;
  readonly excludeDependents?: boolean | undefined;
  /** Exclude every protected resource too. */
  readonly excludeProtected?: boolean | undefined;
  /** Delete and replace protected resources like any other. */
  readonly ignoreProtect?: boolean | undefined;
  /** URNs to replace even if nothing changed. */
  readonly replace?: readonly string[] | undefined;
  /** Refresh the state first. */
  readonly refresh?: boolean | undefined;
  /** Run the program in a refresh or a destroy, for its providers' configuration and its hooks. */
  readonly runProgram?: boolean | undefined;
  readonly continueOnError?: boolean | undefined;
  /** For a preview: return an update plan. */
  readonly savePlan?: boolean | undefined;
  /** Refuse any step outside this plan. */
  readonly plan?: UpdatePlan | undefined;
  /** Leave secrets readable in events and the result. */
  readonly showSecrets?: boolean | undefined;
}

/** An existing object to bring into the state. */
export interface ImportSpec {
  readonly type: string;
  readonly name: string;
  readonly id: string;
  /** A URN, or the name of another entry of the import. */
  readonly parent?: string | undefined;
  /** The same. The default provider if absent. */
  readonly provider?: string | undefined;
  readonly version?: string | undefined;
  readonly protect?: boolean | undefined;
}

/** An object, or a component or a provider for other entries to name. Those two have no ID. */
export interface ImportEntry extends Omit<ImportSpec, "id"> {
  readonly id?: string | undefined;
  readonly component?: boolean | undefined;
  /** A provider's configuration. For an object, they fill in what its provider cannot read, and mark its secrets. */
  readonly inputs?: Properties | undefined;
  /** With these, the object is recorded as it is given, and not read. */
  readonly outputs?: Properties | undefined;
  /** The inputs to keep. All of them if absent. */
  readonly properties?: readonly string[] | undefined;
  readonly pluginDownloadURL?: string | undefined;
  /** The plugin that becomes the type's package at `version`, given this base64 `value`. */
  readonly parameterization?:
    | { readonly pluginName: string; readonly pluginVersion: string; readonly value: string }
    | undefined;
}

/** What to do with an interrupted create: adopt the object with this ID, or forget the operation. */
export type RecoveryDecision =
  | { readonly operation: string; readonly action: "adopt"; readonly id: string }
  | { readonly operation: string; readonly action: "drop" };

export interface RunResult {
  readonly status: "succeeded" | "failed" | "cancelled";
  readonly preview: boolean;
  readonly changes: readonly ResourceChange[];
  readonly counts: ChangeCounts;
  /** Errors, warnings and notices, policy violations among them. */
  readonly diagnostics: readonly Diagnostic[];
  readonly outputs: Properties;
  readonly plan?: UpdatePlan | undefined;
  /** Of an import: the Pulumi YAML that declares what it imported. It holds no secret. */
  readonly yaml?: string | undefined;
}
