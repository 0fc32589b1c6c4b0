// Why a step was chosen. Reasons explain and never control: no step, provider call or state depends on one.

/** One changed property, and the resources that its new value comes from. */
export interface Cause {
  readonly path: string;
  /** The new value is not known until the update runs. */
  readonly unknown?: boolean | undefined;
  /** Empty if the program itself changed the value. `output` is given where it is known. */
  readonly from: readonly { readonly urn: string; readonly output?: string | undefined }[];
}

export type Why =
  /** Not in the state. */
  | { readonly kind: "new" }
  /** In the state, and no longer in the program. */
  | { readonly kind: "removed" }
  | { readonly kind: "destroy" }
  | { readonly kind: "unchanged" }
  /** Changed properties that can be updated in place. */
  | { readonly kind: "inputs-changed"; readonly causes: readonly Cause[] }
  /** Changed properties that force a replacement, by the provider's word or the resource's option. */
  | {
      readonly kind: "replacing-inputs-changed";
      readonly by: "provider" | "replaceOnChanges";
      readonly causes: readonly Cause[];
    }
  /** The inputs are as they were, but the provider finds that the object differs from them. */
  | { readonly kind: "drifted"; readonly paths: readonly string[] }
  /** Its provider was replaced, or it moved to one that cannot take it over. */
  | { readonly kind: "provider-changed"; readonly urn: string }
  | { readonly kind: "replace-requested" }
  | { readonly kind: "tainted" }
  | { readonly kind: "trigger-changed"; readonly causes: readonly Cause[] }
  /** It names a replaced resource in `replaceWith` or `deletedWith`. */
  | { readonly kind: "replaced-with"; readonly urn: string }
  /** It needs `urn`, which is deleted before its replacement is made. */
  | { readonly kind: "cascade"; readonly urn: string; readonly paths: readonly string[] }
  /** An earlier run deleted it and did not make its replacement. */
  | { readonly kind: "pending-replacement" }
  /** An earlier run replaced it and did not delete it. */
  | { readonly kind: "pending-delete" }
  | { readonly kind: "init-errors"; readonly errors: readonly string[] }
  | { readonly kind: "import"; readonly id: string }
  | { readonly kind: "read"; readonly id: string }
  /** It was read, and the program now manages it. */
  | { readonly kind: "taken-over" }
  /** It was managed, and the program now only reads it. */
  | { readonly kind: "relinquished" }
  /** `requested` if its provider asks for that before every update. */
  | { readonly kind: "refresh"; readonly requested?: boolean | undefined }
  /** Skipped: it is not in the state, and a refresh or a destroy makes nothing. */
  | { readonly kind: "not-deployed" }
  /** Skipped: outside the targets, or excluded. */
  | { readonly kind: "not-targeted" }
  /** Deleted because it depends on `urn`, a target that is deleted. */
  | { readonly kind: "dependent-of-target"; readonly urn: string }
  /** Skipped: it needs `urn`, whose step failed. */
  | { readonly kind: "dependency-failed"; readonly urn: string };

export type Reason = Why & {
  /** Why the old object goes before the new one comes. */
  readonly deleteFirst?: "option" | "provider" | "cascade" | undefined;
  /** It goes first because `pulumi:autonaming` gives its replacement the same name. */
  readonly fixedName?: boolean | undefined;
  /** The replacement rests only on unknown values, or on properties that a simulation knows replace only at times. */
  readonly uncertain?: boolean | undefined;
  /** The simulation guessed which properties replace. */
  readonly guessed?: boolean | undefined;
  /** Why a delete makes no provider call. */
  readonly kept?: "retainOnDelete" | "deletedWith" | undefined;
};

export const isSkip = (reason: Reason | undefined): boolean =>
  ["not-targeted", "not-deployed", "dependency-failed"].includes(reason?.kind as string);
