// The commands that run the engine.
import { stat } from "node:fs/promises";
import { dirname } from "node:path";
import {
  type OperationOptions,
  type RecoveryDecision,
  type RunResult,
  type Stack,
  StackstepError,
} from "../../../entries/common.ts";
import { ifPresent, writeAtomically } from "../../disk/files.ts";
import { openProgramFolder, type ProgramOnDisk } from "../../disk/program-folder.ts";
import { defineCommand, type FlagTable, type FlagValues, pairsOf, UsageError } from "../arguments.ts";
import { FLAGS, type RunFlags } from "../flags.ts";
import { findOperation, urnFinder } from "../open-state.ts";
import { sourceOf } from "../program.ts";
import { runOperation } from "../run.ts";

interface Given<T extends FlagTable> {
  readonly operands: readonly string[];
  readonly flags: FlagValues<T>;
  readonly program: ProgramOnDisk | undefined;
}

function adoptions(given: readonly string[] | undefined) {
  const pairs = pairsOf("adopt", "RESOURCE=ID", given);
  if (pairs.some(([, id]) => !id)) throw new UsageError("--adopt takes RESOURCE=ID");
  return pairs;
}

/** Each takes the program's file after its own operands. Only an update runs it unasked. */
function operation<const T extends FlagTable>(
  { name, operands = [], about, flags }: { name: string; operands?: string[]; about: string; flags: T },
  run: (stack: Stack, options: OperationOptions, given: Given<T>) => Promise<RunResult>,
) {
  const isUpdate = name === "preview" || name === "up";
  const mayRun = "run-program" in flags;
  const fileHelp = isUpdate
    ? "FILE is a Pulumi YAML program, or the folder of a YAML or Node project. The current folder if absent."
    : `FILE, the program or its folder, is read for the project's name and the stack's config, and is ${mayRun ? "run only with --run-program" : "not run"}.`;
  const spec = { name, operands: [...operands, "[FILE]"], about: `${about}\n${fileHelp}`, flags };
  return defineCommand(spec, async (given, values, terminal) => {
    const common = values as RunFlags & { readonly adopt?: string[]; readonly "run-program"?: boolean };
    // A malformed one is refused before the lock is taken, or a repair made.
    adoptions(common.adopt);
    const runProgram = mayRun && (common["run-program"] || /^(1|true)$/i.test(terminal.env.PULUMI_RUN_PROGRAM ?? ""));
    const file = given[operands.length] ?? (isUpdate || runProgram ? "." : undefined);
    if (file && /\.[cm]?[jt]s$/.test(file) && (await ifPresent(stat(file)))?.isFile())
      throw new UsageError(`${file} is a script. Name its project's folder, which holds Pulumi.yaml`);
    const program = file === undefined ? undefined : await openProgramFolder(file, common["allow-read"] ?? []);
    const preview = name === "preview" || common["preview-only"] === true;
    const fromNothing = program !== undefined && (isUpdate || name === "import");
    const perform = (stack: Stack, options: OperationOptions) =>
      run(
        stack,
        { ...options, runProgram, placeholders: common.placeholders },
        { operands: given, flags: values, program },
      );
    return runOperation({ command: name, preview, fromNothing, program, run: perform }, common, terminal);
  });
}

const STATE_FLAGS = { ...FLAGS.stack, ...FLAGS.providers };
const UPDATE_FLAGS = { ...STATE_FLAGS, ...FLAGS.update, ...FLAGS.targets, ...FLAGS.change, ...FLAGS.runProgram };

const update = (stack: Stack, options: OperationOptions, { program }: Given<typeof UPDATE_FLAGS>) =>
  stack.up({ ...options, program: sourceOf(program), refresh: options.refresh ?? program?.refresh });

export const preview = operation(
  {
    name: "preview",
    about: "Shows what an update would do, and why. It changes nothing.",
    flags: { ...UPDATE_FLAGS, ...FLAGS.savePlan },
  },
  update,
);

export const up = operation({ name: "up", about: "Makes the stack match its program.", flags: UPDATE_FLAGS }, update);

export const refresh = operation(
  {
    name: "refresh",
    about: "Reads every object, and makes the state match.",
    flags: { ...STATE_FLAGS, ...FLAGS.targets, ...FLAGS.runProgram, ...FLAGS.previewOnly },
  },
  (stack, options, { program }) => stack.refresh({ ...options, program: sourceOf(program) }),
);

export const destroy = operation(
  {
    name: "destroy",
    about: "Deletes every resource in the state.",
    flags: { ...STATE_FLAGS, ...FLAGS.targets, ...FLAGS.change, ...FLAGS.runProgram, ...FLAGS.previewOnly },
  },
  (stack, options, { program }) =>
    stack.destroy({ ...options, program: sourceOf(program), refresh: options.refresh ?? program?.refresh }),
);

export const importObject = operation(
  {
    name: "import",
    operands: ["TYPE", "NAME", "ID"],
    about:
      "Reads the object with this ID into the state, and prints the YAML that declares it. A stack with no state yet needs FILE.",
    flags: {
      ...STATE_FLAGS,
      ...FLAGS.previewOnly,
      parent: { value: "RESOURCE", help: "Its parent" },
      "with-provider": { value: "RESOURCE", help: "A provider in the state. The default provider if absent" },
      protect: { help: "Protect it from deletion" },
      out: { value: "FILE", help: "Also write the YAML to this new file" },
    },
  },
  async (stack, options, { operands: [type = "", name = "", id = ""], flags, program }) => {
    const findUrn = urnFinder(stack);
    const parent = flags.parent && (await findUrn(flags.parent));
    const provider = flags["with-provider"] && (await findUrn(flags["with-provider"]));
    if (flags.out && (await ifPresent(stat(flags.out))))
      throw new StackstepError("already-exists", `--out ${flags.out} exists, and is not written over`);
    if (flags.out && !(await ifPresent(stat(dirname(flags.out))))?.isDirectory())
      throw new StackstepError("not-found", `--out ${flags.out}: there is no such folder`);
    const entry = { type, name, id, parent, provider, protect: flags.protect };
    const result = await stack.importResources([entry], { ...options, program });
    if (flags.out && result.yaml) await writeAtomically(flags.out, result.yaml);
    return result;
  },
);

export const recover = operation(
  {
    name: "recover",
    about: "Settles pending operations: an update or a delete by reading the resource, and a create by your decision.",
    flags: {
      ...STATE_FLAGS,
      adopt: { value: "RESOURCE=ID", many: true, help: "The create made the object with this ID" },
      drop: { value: "RESOURCE", many: true, help: "The create made nothing" },
    },
  },
  async (stack, options, { flags }) => {
    const decisions: RecoveryDecision[] = [];
    for (const [text, id] of adoptions(flags.adopt))
      decisions.push({ operation: await findOperation(stack, text), action: "adopt", id });
    for (const text of flags.drop ?? [])
      decisions.push({ operation: await findOperation(stack, text), action: "drop" });
    return stack.recover(decisions, options);
  },
);
