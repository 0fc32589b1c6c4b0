import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { breakingChanges, entryFilesIn } from "../../scripts/checks/api/breaking-changes.ts";
import { root } from "../../scripts/project.ts";

const release = join(root, "test/package/fixtures/releases/0.1.0");

// Inside the repository, so that a copy finds its libraries.
const work = join(root, "test-results/released-api");
beforeAll(() => void mkdirSync(work, { recursive: true }));
afterAll(() => rmSync(work, { recursive: true }));

/** Compares the release with a copy in which each `[file, text, replacement]` is applied. */
function problemsAfter(edits, entryFiles = entryFilesIn) {
  const copy = mkdtempSync(join(work, "copy-"));
  cpSync(release, copy, { recursive: true });
  for (const [file, text, replacement] of edits) {
    const path = join(copy, "src", `${file}.d.ts`);
    const before = readFileSync(path, "utf8");
    expect(before).toContain(text);
    writeFileSync(path, before.replace(text, replacement));
  }
  return breakingChanges(release, entryFiles(copy));
}

it("passes additions", () => {
  const additions = [
    ["entries/yaml", "export *", "export declare function format(text: string): string;\nexport *"],
    ["api/engine", "readonly namespace?:", "readonly region?: string;\nreadonly namespace?:"],
    ["api/engine", '"indexeddb" | "memory"', '"indexeddb" | "memory" | { readonly bucket: string }'],
    ["api/engine", "wipe(): Promise<void>;", "wipe(all?: boolean): Promise<number>;\nping(to: string): Promise<void>;"],
    ["api/engine", "listSchemas()", "listSchemas(filter: RegExp): Promise<string[]>;\nlistSchemas()"],
    ["api/stack", "readonly hasPassphrase: boolean;", "readonly hasPassphrase: boolean;\nreadonly size: number;"],
    ["api/operations", "(event: EngineEvent) =>", "(event: EngineEvent, index: number) =>"],
    ["model/errors", '"invalid-argument" |', '"invalid-argument" | "too-late" |'],
    ["model/errors", "readonly code: ErrorCode;", "readonly code: ErrorCode;\nreadonly hint: string;"],
    ["model/events", 'readonly kind: "stdout";', 'readonly kind: "stderr"; } | { readonly kind: "stdout";'],
    ["ports/provider", "cancel?():", "pause?(): Promise<void>;\ncancel?():"],
    ["program/functions/output", "apply<U>(", "isSecret?(): boolean;\napply<U>("],
    ["elements/plan/plan-element", "selected: string | undefined;", "selected: string | undefined;\ndense: boolean;"],
  ];
  expect(problemsAfter(additions)).toEqual([]);
});

it("passes changes that no host can see", () => {
  const changes = [
    ["api/stack", "interface Reveal {", "type Reveal = {} & Shown;\ninterface Shown {"],
    ["program/functions/output", "secret<T>(value: T): Output<Unwrap<T>>", "secret<V>(of: V): Output<Unwrap<V>>"],
    ["elements/plan/plan-element", "protected updated(changed: PropertyValues): void;", ""],
    ["stack/engine", "export declare function engineOn", "declare function engineOn"],
  ];
  expect(problemsAfter(changes)).toEqual([]);
});

const BREAKS = [
  ["a removed function", ["entries/common", "parsePath, ", ""], "parsePath of stackstep is gone"],
  ["a removed type", ["entries/engine", ", type ReasonLink", ""], "ReasonLink of stackstep/engine is gone"],
  [
    "a class that is only a type",
    ["entries/common", "{ RunError }", "type { RunError }"],
    "RunError of stackstep is not a value any more",
  ],
  ["a removed method", ["api/stack", "crash(): Promise<void>;", ""], "Stack.crash is gone"],
  [
    "a removed optional field",
    ["api/engine", "readonly historyLimit?: number | undefined;", ""],
    "EngineOptions.historyLimit is gone",
  ],
  [
    "an optional field removed deep in a result",
    ["api/engine", "readonly quota?: number;", ""],
    "Engine.requestPersistence().quota is gone",
  ],
  [
    "a narrowed parameter",
    ["api/stack", "string | Uint8Array | Blob", "string | Uint8Array"],
    "Stack.import(file) has lost Blob",
  ],
  [
    "a string narrowed to a few",
    ["api/engine", "getDraft(key: string)", 'getDraft(key: "a" | "b")'],
    "Engine.getDraft(key) has lost string",
  ],
  [
    "a list that must be mutable",
    ["api/stack", "resources: readonly ImportSpec[]", "resources: ImportSpec[]"],
    "Stack.importResources(resources) has lost readonly ImportSpec[]",
  ],
  [
    "a removed parameter",
    ["api/engine", "listStacks(project?: string)", "listStacks()"],
    "Engine.listStacks(project) is gone",
  ],
  [
    "a new required parameter",
    ["api/engine", "wipe()", "wipe(all: boolean)"],
    "Engine.wipe requires a further argument",
  ],
  [
    "a new required option",
    ["api/engine", "readonly passphrase?:", "readonly owner: string;\nreadonly passphrase?:"],
    "StackOptions.owner is new, and hosts would have to give it",
  ],
  [
    "an option that became required",
    ["api/operations", "readonly wait?:", "readonly wait:"],
    "OperationOptions.wait has become required",
  ],
  [
    "a new method for hosts to implement",
    ["ports/provider", "cancel?():", "pause(): void;\ncancel?():"],
    "Provider.pause is new, and hosts would have to give it",
  ],
  ["a dropped string of a union", ["model/errors", '| "declined" ', ""], 'ErrorCode has lost "declined"'],
  [
    "a dropped object of a union",
    ["model/events", 'readonly kind: "policy-load";\n} | {', ""],
    expect.stringMatching(/^EventBody has lost .*policy-load/),
  ],
  [
    "a result that may be absent",
    ["api/stack", "Promise<UpdateDetails>", "Promise<UpdateDetails | undefined>"],
    expect.stringMatching(/can be undefined, which hosts do not expect$/),
  ],
  [
    "a callback's argument that may be absent",
    ["ports/provider", "readonly randomSeed:", "readonly randomSeed?:"],
    "CheckRequest.randomSeed can be undefined, which hosts do not expect",
  ],
  [
    "a change inside a generic type",
    ["program/functions/dynamic-types", "olds: Outputs, news: Inputs", "olds: Inputs, news: Inputs"],
    "DynamicMethods.diff(olds) has lost Outputs",
  ],
  [
    "a constraint on a type parameter",
    ["program/functions/output", "function secret<T>", "function secret<T extends string>"],
    "secret<T> has lost unknown",
  ],
  [
    "an element's field that cannot be set",
    ["elements/plan/plan-element", "editable: boolean", "readonly editable: boolean"],
    "StackstepPlan.editable has become readonly",
  ],
  [
    "an element's removed event",
    ["elements/index", '"stackstep-alias": CustomEvent<AliasDetail>;', ""],
    "HTMLElementEventMap.stackstep-alias is gone",
  ],
];

describe("with all of these made at once", () => {
  let problems: string[];
  beforeAll(() => {
    problems = problemsAfter(BREAKS.map(([, edit]) => edit));
  });
  it.each(BREAKS)("catches %s", (_, __, problem) => expect(problems).toContainEqual(problem));
});

it("catches a removed entry point", () => {
  const withoutYaml = (copy) => new Map([...entryFilesIn(copy)].filter(([name]) => name !== "yaml"));
  expect(problemsAfter([], withoutYaml)).toEqual(["stackstep/yaml is gone"]);
});
