// A list of URNs and globs, as targets, exclusions and forced replacements are given.
import { StackstepError } from "../model/errors.ts";
import { isUrn } from "../model/urn.ts";

export class UrnSet {
  readonly literals: ReadonlySet<string>;
  readonly given: boolean;
  readonly #globs: readonly RegExp[];

  constructor(patterns: readonly string[] = []) {
    this.given = patterns.length > 0;
    this.literals = new Set(patterns.filter((pattern) => !pattern.includes("*")));
    this.#globs = patterns.filter((pattern) => pattern.includes("*")).map(toRegExp);
    for (const literal of this.literals) {
      if (!isUrn(literal))
        throw new StackstepError("invalid-argument", `${JSON.stringify(literal)} is neither a URN nor a glob`);
    }
  }

  has(urn: string): boolean {
    return this.literals.has(urn) || this.#globs.some((glob) => glob.test(urn));
  }
}

function toRegExp(glob: string): RegExp {
  const source = glob.replace(/\*{2,}|[*\\^$.|?+()[\]{}]/g, (match) => {
    if (match === "*") return "[^:]*";
    return match.startsWith("**") ? ".*" : `\\${match}`;
  });
  return new RegExp(`^${source}$`, "s");
}
