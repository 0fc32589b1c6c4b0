// How a program's code uses its values, as plain data: where each value goes, and what is read of it there.
import { cached } from "../../../model/cached.ts";

export type Kind = "string" | "number" | "list" | "object" | "base64" | "json" | "resource";

/** A list's items, whichever they are. Other keys are a field's name, or an index. */
export const ITEM = "*";
/** What `JSON.parse` makes of a text. */
export const PARSED = "(parsed)";

/** One variable or expression. The numbers are places in `Reads.uses`. */
export interface Use {
  /** "shown" is any value that is written into a text. */
  kind?: Kind | "shown";
  /** What is read of it, by key. */
  parts?: [key: string, use: number][];
  /** It is also used as these are. */
  flows?: number[];
  /** It is put into these lists or objects. */
  into?: [holder: number, key: string][];
}

export interface Reads {
  readonly uses: readonly Use[];
  /** By one of the names below. */
  readonly named: readonly (readonly [name: string, use: number])[];
}

export const NAMES = {
  /** What the function or class of this name gives. */
  result: (name: string) => `result ${name}`,
  parameter: (name: string, index: number) => `parameter ${name} ${index}`,
  /** The field of this name, of any object. */
  field: (name: string) => `field ${name}`,
  exported: (name: string) => `export ${name}`,
  stackOutput: (name: string) => `output ${name}`,
  config: (key: string) => `config ${key}`,
};

export const isIndex = (key: string): boolean => key === ITEM || /^\d+$/.test(key);

/** All that is done with one value, wherever it goes. */
export interface Usage {
  /** From the use that is nearest to the value. */
  readonly kind: Kind | undefined;
  readonly isShown: boolean;
  readonly keys: readonly string[];
  part(key: string): Usage;
}

/** How many lists and objects a value is followed through. */
const MAX_NESTING = 20;
/** A page follows a stranger's code, so the work is bounded. Past this, no more uses are found. */
const MAX_STEPS = 3_000_000;

export function usagesIn({ uses, named }: Reads) {
  const reached = new Map<number, readonly number[]>();
  const usages = new Map<string, Usage>();
  const byName = new Map(named);

  let steps = 0;

  function partsAt(places: readonly number[], key: string): number[] {
    if (steps > MAX_STEPS) return [];
    const parts = places.flatMap((place) => uses[place]?.parts ?? []);
    steps += places.length + parts.length;
    return parts
      .filter(([other]) => other === key || (key === ITEM ? isIndex(other) : other === ITEM && isIndex(key)))
      .map(([, part]) => part);
  }

  function holderReach(holder: number, nesting: number): readonly number[] {
    return cached(reached, holder, () => {
      // A holder may be put into itself.
      reached.set(holder, []);
      return nesting < MAX_NESTING ? reach([holder], nesting + 1) : [];
    });
  }

  /** Nearest first. */
  function reach(start: readonly number[], nesting = 0): number[] {
    const found = new Set(start);
    for (const place of found) {
      const { flows = [], into = [] } = uses[place] ?? {};
      steps += flows.length + into.length;
      if (steps > MAX_STEPS) return [];
      for (const next of flows) found.add(next);
      for (const [holder, key] of into) for (const next of partsAt(holderReach(holder, nesting), key)) found.add(next);
    }
    return [...found];
  }

  const usageOf = (start: readonly number[]): Usage =>
    cached(usages, start.join(), () => {
      const places = reach(start);
      const kinds = places.flatMap((place) => uses[place]?.kind ?? []);
      const parts = new Map<string, Usage>();
      return {
        kind: kinds.find((kind) => kind !== "shown"),
        isShown: kinds.includes("shown"),
        keys: [...new Set(places.flatMap((place) => uses[place]?.parts?.map(([key]) => key) ?? []))],
        part: (key) => cached(parts, key, () => usageOf(partsAt(places, key))),
      };
    });

  return {
    of: (...names: string[]): Usage => usageOf(names.flatMap((name) => byName.get(name) ?? [])),
    /** Every name that the program gives to `nameOf`, such as each field that it reads. */
    all(nameOf: (name: string) => string): string[] {
      const prefix = nameOf("");
      return named.flatMap(([name]) => (name.startsWith(prefix) ? name.slice(prefix.length) : []));
    },
  };
}

export type Usages = ReturnType<typeof usagesIn>;

/** Collects the uses of a program's modules. */
export class Graph {
  readonly #uses: Use[] = [];
  readonly #named = new Map<string, number>();

  #at = (place: number) => this.#uses[place] as Use;
  add = (): number => this.#uses.push({}) - 1;
  named = (name: string): number => cached(this.#named, name, this.add);
  reads = (): Reads => ({ uses: this.#uses, named: [...this.#named] });

  mark(place: number, kind: Kind | "shown"): void {
    this.#at(place).kind ??= kind;
  }

  /** Returns `to`. */
  flow(from: number, to = this.add()): number {
    const use = this.#at(from);
    use.flows ??= [];
    use.flows.push(to);
    return to;
  }

  put(place: number, holder: number, key: string): void {
    const use = this.#at(place);
    use.into ??= [];
    use.into.push([holder, key]);
  }

  part(place: number, key: string): number {
    const [use, part] = [this.#at(place), this.add()];
    use.parts ??= [];
    use.parts.push([key, part]);
    this.mark(place, isIndex(key) ? "list" : key === PARSED ? "json" : "object");
    return part;
  }
}
