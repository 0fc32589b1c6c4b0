// The projects that invoke providers' functions.
import assert from "node:assert/strict";
import { secret } from "../../../src/model/values.ts";

const GREETINGS = { hello: "hello world", goodbye: "goodbye world" };

const secondNeedsFirst =
  (property) =>
  ({ named }) => {
    const [first, second] = [named("first"), named("second")];
    assert.deepEqual(first.dependencies ?? [], []);
    assert.deepEqual([second.dependencies, second.propertyDependencies[property]], [[first.urn], [first.urn]]);
  };

export const FUNCTIONS = {
  "l2-invoke-simple": { count: 2, outputs: GREETINGS },
  "l2-invoke-output-only": { count: 2, outputs: GREETINGS },
  "l2-invoke-options": { count: 2, outputs: { hello: "hello world" } },
  "l2-invoke-options-depends-on": { count: 4, outputs: { hello: "hello world" }, check: secondNeedsFirst("text") },
  // The project is older than Pulumi's test, which has since gained two more resources.
  "l2-invoke-dependencies": { check: secondNeedsFirst("value") },
  "l2-invoke-multi-argument": { count: 2, outputs: { both: "hello world", onlyRequired: "hello" } },
  "l2-invoke-variants": { count: 3, outputs: { outputInput: "Goodbye world", unit: "Hello world" } },
  "l2-invoke-scalar": { count: 2, outputs: { scalar: true } },
  "l2-invoke-scalars": {
    count: 2,
    outputs: {
      secret: secret(7),
      array: [false, false, true, false, false, true, false, false],
      map: { value: "hello world" },
      secretMap: secret({ value: "secret world" }),
    },
  },
  "l2-invoke-secrets": {
    outputs: { nonSecret: "hello world", firstSecret: secret("hello world"), secondSecret: secret("goodbye world") },
  },
  "l2-elide-index": { count: 4, echoed: { res: { value: true } }, outputs: { inv: "test world" } },
  "l2-resource-invoke-dynamic-function": { outputs: { dynamic: { resultProperty: "resultValue" } } },
  "l2-parameterized-invoke": { outputs: { parameterValue: "goodbyeHelloWorld" } },
};
