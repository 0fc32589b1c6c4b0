// Recorded cases that we do not follow: Pulumi has corrected the behaviour since, or the recording itself shows a bug.
export const KNOWN_DIFFERENCES = [
  {
    reason: "since 3.151, DiffConfig decides whether a resource that moves to another provider is replaced",
    cases: ["provider-default-to-explicit"],
  },
  { reason: "since 3.165, an update keeps the resource's import ID", cases: ["import-life"] },
  {
    reason: "since 3.190, an ignoreChanges path that cannot be followed gives a notice, and no error",
    cases: ["ignore-missing-parent"],
  },
  {
    reason:
      "after a run that replaced a default provider and then failed, Pulumi moves resources to the new provider without " +
      "replacing them. The recording shows the harm: an object made in one region is deleted in another, and so is lost",
    cases: ["provider-default-replace-interrupted"],
  },
  {
    reason: "after 3.259, a value that only becomes a secret is no change where the provider gives no diff",
    cases: ["secret-marked-later"],
  },
  {
    reason:
      "a refresh passes a child whose parent is gone to its grandparent. Pulumi means to, and leaves it with none",
    cases: ["refresh-gone-middle"],
  },
  { reason: "a secret that a provider reads back unmarked stays a secret", cases: ["random-0085"] },
  { reason: "an event's property path ends where a secret begins, as its keys are secret", cases: ["ignore-secret"] },
];
