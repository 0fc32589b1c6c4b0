// The commands that run the engine.
import type { RecoveryDecision } from "../../../entries/common.ts";
import { openProgramFolder } from "../../disk/program-folder.ts";
import { defineCommand, pairsOf } from "../arguments.ts";
import {
  CHANGE_FLAGS,
  PREVIEW_ONLY_FLAG,
  PROGRAM_FLAGS,
  PROVIDER_FLAGS,
  type RunFlags,
  SAVE_PLAN_FLAG,
  STACK_FLAGS,
  TARGET_FLAGS,
} from "../flags.ts";
import { findOperation, urnFinder } from "../open-state.ts";
import { type RunSpec, runOperation } from "../run.ts";
import type { Terminal } from "../terminal.ts";

const UPDATE_FLAGS = { ...STACK_FLAGS, ...PROGRAM_FLAGS, ...TARGET_FLAGS, ...CHANGE_FLAGS, ...PROVIDER_FLAGS };
/** A script can pass the same flags to each of its commands. */
const { placeholders, "allow-read": allowRead, "stack-reference": stackReference } = PROGRAM_FLAGS;
const STATE_FLAGS = {
  ...STACK_FLAGS,
  ...PROVIDER_FLAGS,
  placeholders,
  "allow-read": allowRead,
  "stack-reference": stackReference,
};

const FILE_HELP = "FILE is a Pulumi YAML program, or its folder. The current folder if absent.";
const OPTIONAL_FILE_HELP = "FILE, the program or its folder, is read only for the stack's config.";

async function update(command: "preview" | "up", file: string | undefined, flags: RunFlags, terminal: Terminal) {
  const program = await openProgramFolder(file ?? ".", flags["allow-read"] ?? []);
  const run: RunSpec["run"] = (stack, options) =>
    stack.up({ ...options, program: { ...program, placeholders: flags.placeholders } });
  return runOperation({ command, preview: command === "preview", fromNothing: true, program, run }, flags, terminal);
}

async function runWithoutProgram(
  spec: Pick<RunSpec, "command" | "run">,
  file: string | undefined,
  flags: RunFlags & { readonly "preview-only"?: boolean },
  terminal: Terminal,
) {
  const program = file === undefined ? undefined : await openProgramFolder(file, flags["allow-read"] ?? []);
  const fromNothing = spec.command === "import" && program !== undefined;
  return runOperation({ ...spec, preview: flags["preview-only"] === true, fromNothing, program }, flags, terminal);
}

export const preview = defineCommand(
  {
    name: "preview",
    operands: ["[FILE]"],
    about: `Shows what an update would do, and why. It changes nothing.\n${FILE_HELP}`,
    flags: { ...UPDATE_FLAGS, ...SAVE_PLAN_FLAG },
  },
  ([file], flags, terminal) => update("preview", file, flags, terminal),
);

export const up = defineCommand(
  { name: "up", operands: ["[FILE]"], about: `Makes the stack match its program.\n${FILE_HELP}`, flags: UPDATE_FLAGS },
  ([file], flags, terminal) => update("up", file, flags, terminal),
);

export const refresh = defineCommand(
  {
    name: "refresh",
    operands: ["[FILE]"],
    about: `Reads every object, and makes the state match.\n${OPTIONAL_FILE_HELP}`,
    flags: { ...STATE_FLAGS, ...TARGET_FLAGS, ...PREVIEW_ONLY_FLAG },
  },
  ([file], flags, terminal) =>
    runWithoutProgram({ command: "refresh", run: (stack, options) => stack.refresh(options) }, file, flags, terminal),
);

export const destroy = defineCommand(
  {
    name: "destroy",
    operands: ["[FILE]"],
    about: `Deletes every resource in the state.\n${OPTIONAL_FILE_HELP}`,
    flags: { ...STATE_FLAGS, ...TARGET_FLAGS, ...CHANGE_FLAGS, ...PREVIEW_ONLY_FLAG },
  },
  ([file], flags, terminal) =>
    runWithoutProgram({ command: "destroy", run: (stack, options) => stack.destroy(options) }, file, flags, terminal),
);

export const importObject = defineCommand(
  {
    name: "import",
    operands: ["TYPE", "NAME", "ID", "[FILE]"],
    about:
      "Reads the object with this ID into the state. A stack with no state yet needs FILE, for its project's name.",
    flags: {
      ...STATE_FLAGS,
      ...PREVIEW_ONLY_FLAG,
      parent: { value: "RESOURCE", help: "Its parent" },
      "with-provider": { value: "RESOURCE", help: "A provider in the state. The default provider if absent" },
      protect: { help: "Protect it from deletion" },
    },
  },
  ([type = "", name = "", id = "", file], flags, terminal) => {
    const run: RunSpec["run"] = async (stack, options) => {
      const findUrn = urnFinder(stack);
      const parent = flags.parent && (await findUrn(flags.parent));
      const provider = flags["with-provider"] && (await findUrn(flags["with-provider"]));
      return stack.importResources([{ type, name, id, parent, provider, protect: flags.protect }], options);
    };
    return runWithoutProgram({ command: "import", run }, file, flags, terminal);
  },
);

export const recover = defineCommand(
  {
    name: "recover",
    operands: ["[FILE]"],
    about:
      "Settles pending operations. An update or a delete is settled by reading the resource; a create needs a " +
      `decision.\n${OPTIONAL_FILE_HELP}`,
    flags: {
      ...STATE_FLAGS,
      adopt: { value: "RESOURCE=ID", many: true, help: "The create made the object with this ID" },
      drop: { value: "RESOURCE", many: true, help: "The create made nothing" },
    },
  },
  ([file], flags, terminal) => {
    const adopted = pairsOf("adopt", "RESOURCE=ID", flags.adopt);
    const run: RunSpec["run"] = async (stack, options) => {
      const decisions: RecoveryDecision[] = [];
      for (const [text, id] of adopted)
        decisions.push({ operation: await findOperation(stack, text), action: "adopt", id });
      for (const text of flags.drop ?? [])
        decisions.push({ operation: await findOperation(stack, text), action: "drop" });
      return stack.recover(decisions, options);
    };
    return runWithoutProgram({ command: "recover", run }, file, flags, terminal);
  },
);
