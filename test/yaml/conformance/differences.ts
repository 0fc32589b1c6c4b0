// The projects that do not pass, each with how it fails and why. docs/yaml.md lists the same differences.
const extension = {
  fails: /has no resource type `extbase:Greeting`/,
  reason: "extension parameterizations are not supported",
};

export const DIFFERENCES = {
  "l1-builtin-require-pulumi-version": {
    fails: /^run 1: it succeeded/,
    reason: "a range that leaves out the Pulumi that Stackstep follows is a warning, and not an error",
  },
  "l2-extension-and-base-resource": extension,
  "l2-extension-parameterized-resource": extension,
  "l2-raw-string-bytes": { fails: /not UTF-8/, reason: "text is Unicode, so a string cannot hold arbitrary bytes" },
  "policy-config-schema": {
    fails: /^run 1: it succeeded/,
    reason: "a policy pack brings its own config, so the engine has none to check against a schema",
  },
};
