// A list of URNs and globs, as targets, exclusions and forced replacements are given.
import { addTo } from "../graph/order.ts";
import { cached } from "../model/cached.ts";
import { StackstepError } from "../model/errors.ts";
import { isUrn } from "../model/urn.ts";

/** Texts and runs of stars, in turn. */
type Glob = readonly string[];

export class UrnSet {
  readonly literals: ReadonlySet<string>;
  readonly given: boolean;
  /** By a text that a URN must contain to match them, so that it is not tried against every glob. */
  readonly #globs: ReadonlyMap<string, readonly Glob[]>;
  readonly #lengths: ReadonlySet<number>;
  readonly #answers = new Map<string, boolean>();

  /** In `urns` a star is only a star. */
  constructor(patterns: readonly string[] = [], urns: readonly string[] = []) {
    this.given = patterns.length + urns.length > 0;
    this.literals = new Set([...patterns.filter((pattern) => !pattern.includes("*")), ...urns]);
    const globs = [...new Set(patterns)].filter((pattern) => pattern.includes("*"));
    this.#globs = byRarestText(globs.map((glob) => glob.split(/(\*+)/)));
    this.#lengths = new Set([...this.#globs.keys()].map(({ length }) => length));
    for (const literal of this.literals) {
      if (!isUrn(literal))
        throw new StackstepError("invalid-argument", `${JSON.stringify(literal)} is neither a URN nor a glob`);
    }
  }

  has(urn: string): boolean {
    return this.literals.has(urn) || (this.#globs.size > 0 && cached(this.#answers, urn, () => this.#matches(urn)));
  }

  #matches(urn: string): boolean {
    const candidates = new Set<readonly Glob[] | undefined>();
    for (const length of this.#lengths)
      for (let at = 0; at + length <= urn.length; at++) candidates.add(this.#globs.get(urn.slice(at, at + length)));
    return [...candidates].some((globs) => globs?.some((glob) => matches(glob, urn)));
  }
}

function byRarestText(globs: readonly Glob[]): Map<string, Glob[]> {
  const uses = new Map<string, number>();
  for (const part of globs.flat()) uses.set(part, (uses.get(part) ?? 0) + 1);
  const index = new Map<string, Glob[]>();
  for (const glob of globs) {
    const texts = glob.filter((part) => part && !part.startsWith("*"));
    addTo(index, texts.sort((a, b) => (uses.get(a) ?? 0) - (uses.get(b) ?? 0))[0] ?? "", glob);
  }
  return index;
}

/** Keeps every place that the parts so far can end at, where a regular expression would try them one by one. */
function matches(glob: Glob, urn: string): boolean {
  let ends = [0];
  for (const part of glob) {
    const next: number[] = [];
    for (const start of ends) {
      if (!part.startsWith("*")) {
        if (urn.startsWith(part, start)) next.push(start + part.length);
      } else if (start > (next.at(-1) ?? -1)) {
        const colon = part === "*" ? urn.indexOf(":", start) : -1;
        for (let end = start; end <= (colon < 0 ? urn.length : colon); end++) next.push(end);
      }
    }
    ends = next;
  }
  return ends.at(-1) === urn.length;
}
