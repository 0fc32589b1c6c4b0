// The form of the generated facts, which scripts/catalogue writes and catalogue.ts reads.

/** A number is a place in the pack's `objects`. */
export type TypeFacts =
  | "string"
  | "number"
  | "boolean"
  | "asset"
  | "archive"
  | "any"
  | number
  | readonly ["array" | "map", TypeFacts]
  | readonly ["union", ...TypeFacts[]]
  | readonly ["enum", ...(string | number | boolean)[]];

/** One character for each thing that is true of a property. */
export const MARKS = {
  required: "!",
  secret: "*",
  /** Its value is the only one that it can have. */
  constant: "=",
  unordered: "~",
  /** When the program leaves it out, the cloud keeps what it has. */
  kept: "&",
  /** What is said of it holds for every property inside it. */
  whole: "#",
  /** The provider was asked about it, so a change with no letter is an update. */
  asked: ".",
} as const;

/** The letter of each change that will replace. In lower case, it may. `false` to `true`, and a longer list, are up. */
export const CHANGES = { add: "A", remove: "R", up: "U", down: "D" } as const;
export type Change = keyof typeof CHANGES;

/** `value` is what it has when left out. `onlyIf` names a switch beside it, without which it replaces nothing. */
export type FieldFacts = readonly [
  type: TypeFacts,
  marks?: string,
  value?: string | number | boolean | null,
  onlyIf?: string,
];

/** Places in the pack's `objects`. */
export type MemberFacts = readonly [inputs: number, outputs: number, component?: true];

/** Some whole services of a package. */
export interface Pack {
  readonly members: Readonly<Record<string, MemberFacts>>;
  readonly objects: readonly Readonly<Record<string, FieldFacts>>[];
}

/** The tokens in each pack of a package. */
export type Contents = readonly { readonly resources: readonly string[]; readonly functions: readonly string[] }[];

/** JSON text, which is quicker to load than the same as code. */
type Load = () => Promise<{ readonly default: string }>;

export interface PackageFacts {
  /** Of the SDK that the names and types are from. */
  readonly version: string;
  /** The provider that the replacements are from. */
  readonly provider: string;
  readonly resources: number;
  readonly functions: number;
  readonly contents: Load;
  readonly packs: readonly Load[];
}
