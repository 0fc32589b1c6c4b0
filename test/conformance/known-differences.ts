// Recorded cases that show behaviour which Pulumi has corrected since. We follow the correction.
export const KNOWN_DIFFERENCES = [
  {
    since: "3.151",
    reason: "DiffConfig decides whether a resource that moves to another provider is replaced",
    cases: ["provider-default-to-explicit"],
  },
  { since: "3.165", reason: "an update keeps the resource's import ID", cases: ["import-life"] },
  {
    since: "3.190",
    reason: "an ignoreChanges path that cannot be followed gives a notice, and no error",
    cases: ["ignore-missing-parent"],
  },
];
