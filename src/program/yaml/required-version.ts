// Holds a project's range of Pulumi versions against the Pulumi that Stackstep follows.
import { compareVersions, fullVersion } from "../../model/versions.ts";
import type { Problems } from "./problems.ts";
import { isNothing, type Node, textOf } from "./syntax.ts";

const FOLLOWED = "3.260.0";

/** For each operator, the orders of the followed version against the named one that satisfy it. */
const ORDERS: Readonly<Record<string, readonly number[]>> = {
  ...{ "": [0], "=": [0], "==": [0], "!": [-1, 1], "!=": [-1, 1] },
  ...{ "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1] },
};

function satisfies(condition: string): boolean {
  const [, operator = "", named = ""] = /^([<>=!]*)(.*)$/s.exec(condition) ?? [];
  // `3.x` is compared by its first number alone, and `3.2.x` by two.
  const prefix = /^(\d+(?:\.\d+)?)(?:\.x){1,2}$/.exec(named)?.[1];
  const followed = prefix ? FOLLOWED.split(".", prefix.split(".").length).join(".") : FOLLOWED;
  if (!fullVersion(prefix ?? named)) return false;
  return !!ORDERS[operator]?.includes(Math.sign(compareVersions(followed, prefix ?? named)));
}

const allows = (range: string): boolean =>
  range
    .split("||")
    .some((option) =>
      (option.match(/[<>=!]+ *[^\s<>=!]*|\S+/g) ?? [""]).every((condition) => satisfies(condition.replaceAll(" ", ""))),
    );

/** Only a warning, as Stackstep is no release of Pulumi's that its user could change for another. */
export function checkRequiredVersion(
  node: Node | undefined,
  key: string,
  problems: Problems,
  range = textOf(node),
): void {
  if (!node || isNothing(node) || range === "" || (range && allows(range))) return;
  problems.warn(node, `\`${key}\` is not met: Stackstep follows Pulumi ${FOLLOWED}`, "unsupported");
}
