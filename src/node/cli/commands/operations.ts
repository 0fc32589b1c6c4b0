// The commands that run the engine.
import { StackstepError } from "../../../model/errors.ts";
import type { Snapshot } from "../../../model/resource.ts";
import type { RecoveryDecision } from "../../../model/run.ts";
import { isUrn, nameOf } from "../../../model/urn.ts";
import { yamlProgram } from "../../../program/yaml/program.ts";
import { defineCommand, pairsOf, UsageError } from "../arguments.ts";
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
import { openProgramFolder } from "../program-folder.ts";
import { type RunSpec, runOperation } from "../run.ts";
import { requireUrn } from "../stack-state.ts";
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
  const operation: RunSpec["operation"] = (_, packages) => {
    return {
      kind: "update",
      program: yamlProgram({ ...program, placeholders: flags.placeholders === true }, packages),
    };
  };
  return runOperation(
    { command, preview: command === "preview", fromNothing: true, program, operation },
    flags,
    terminal,
  );
}

async function runWithoutProgram(
  spec: Pick<RunSpec, "command" | "operation">,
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
    runWithoutProgram({ command: "refresh", operation: () => ({ kind: "refresh" }) }, file, flags, terminal),
);

export const destroy = defineCommand(
  {
    name: "destroy",
    operands: ["[FILE]"],
    about: `Deletes every resource in the state.\n${OPTIONAL_FILE_HELP}`,
    flags: { ...STATE_FLAGS, ...TARGET_FLAGS, ...CHANGE_FLAGS, ...PREVIEW_ONLY_FLAG },
  },
  ([file], flags, terminal) =>
    runWithoutProgram({ command: "destroy", operation: () => ({ kind: "destroy" }) }, file, flags, terminal),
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
    const operation: RunSpec["operation"] = ({ resources }) => {
      const [parent, provider] = [flags.parent, flags["with-provider"]].map(
        (text) => text && requireUrn(text, resources),
      );
      return { kind: "import", imports: [{ type, name, id, parent, provider, protect: flags.protect }] };
    };
    return runWithoutProgram({ command: "import", operation }, file, flags, terminal);
  },
);

function pendingOperation(text: string, { pending }: Snapshot): string {
  const [match, second] = pending.filter(({ id, resource: { urn } }) => {
    return id === text || urn === text || (isUrn(urn) && nameOf(urn) === text);
  });
  if (second) throw new UsageError(`Several operations are pending on ${text}. Give an operation's ID.`);
  if (match) return match.id;
  throw new StackstepError("not-found", `No operation is pending on ${text}`);
}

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
    const operation: RunSpec["operation"] = (snapshot) => {
      const decisions: RecoveryDecision[] = [
        ...adopted.map(([text, id]) => ({ operation: pendingOperation(text, snapshot), action: "adopt", id }) as const),
        ...(flags.drop ?? []).map((text) => ({ operation: pendingOperation(text, snapshot), action: "drop" }) as const),
      ];
      return { kind: "recover", decisions };
    };
    return runWithoutProgram({ command: "recover", operation }, file, flags, terminal);
  },
);
