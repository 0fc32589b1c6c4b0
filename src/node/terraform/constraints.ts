// Terraform's version constraints, such as `1.26.0`, `~> 6.0` and `>= 3, < 4`.
import { StackstepError } from "../../model/errors.ts";
import { compareVersions, fullVersion, isPreRelease } from "../../model/versions.ts";

export function satisfies(version: string, constraints: string): boolean {
  return constraints.split(",").every((constraint) => {
    const [, operator = "=", bound = ""] = /^(~>|[<>!]?=|[<>])?\s*(\S*)$/.exec(constraint.trim()) ?? [];
    if (!fullVersion(bound))
      throw new StackstepError(
        "invalid-argument",
        `${JSON.stringify(constraints)} is not a version or a range of them`,
      );
    const order = compareVersions(version, bound);
    if (operator === "=") return order === 0;
    if (isPreRelease(version)) return false;
    if (operator === "!=") return order !== 0;
    if (operator !== "~>") return operator.includes(order < 0 ? "<" : order > 0 ? ">" : "=");
    // Only the last number that is written may grow.
    const fixed = bound.split(".").length > 2 ? 2 : 1;
    const start = (text: string) => fullVersion(text)?.split(".", fixed).join();
    return order >= 0 && start(version) === start(bound);
  });
}
