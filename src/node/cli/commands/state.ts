// The commands on a state file that call no provider.
import { plural } from "../../../elements/wording.ts";
import { StackstepError } from "../../../model/errors.ts";
import { outputsOf, type Snapshot } from "../../../model/resource.ts";
import { blind, isSealedSecret, own, reveal } from "../../../model/values.ts";
import { applyEdit, moveSnapshot, stackOf } from "../../../state/edits.ts";
import { checkIntegrity } from "../../../state/integrity.ts";
import { repair } from "../../../state/repair.ts";
import { throughLinks } from "../../disk/files.ts";
import { type Command, defineCommand, UsageError } from "../arguments.ts";
import { readExistingState } from "../disk/state-file.ts";
import { STACK_FLAGS } from "../flags.ts";
import { openKeys } from "../keys.ts";
import { pendingLines } from "../output/diagnostics.ts";
import { checkedName } from "../run-guards.ts";
import { openedSnapshot, requireUrn, saveState, withWritableState } from "../stack-state.ts";
import { print, type Terminal, warn } from "../terminal.ts";
import { convert } from "./state-convert.ts";

const { wait } = STACK_FLAGS;

async function read(name: string, terminal: Terminal) {
  const keys = await openKeys(terminal);
  const file = await readExistingState(await throughLinks(name), keys);
  for (const warning of file.document.warnings) warn(terminal, warning);
  if (file.hasJournal) warn(terminal, `A run on ${name} is under way or was interrupted. Its journal is included.`);
  return { keys, file, snapshot: file.document.snapshot };
}

/** Secrets stay as they are in the file, so an edit needs no passphrase. */
async function change(
  name: string,
  waits: boolean | undefined,
  terminal: Terminal,
  edit: (snapshot: Snapshot) => readonly [Snapshot, done: readonly string[]],
): Promise<number> {
  const keys = await openKeys(terminal);
  await terminal.interruptible((signal) =>
    withWritableState(
      name,
      { command: "state", waitUntil: waits ? signal : undefined, keys, terminal, mayBeNew: false },
      async (file) => {
        if (!file.exists) throw new StackstepError("not-found", `There is no state in ${name}`);
        const [snapshot, done] = edit(file.document.snapshot);
        if (snapshot !== file.document.snapshot) await saveState(file, { ...file.document, snapshot }, terminal);
        print(terminal, done);
      },
    ),
  );
  return 0;
}

const check = defineCommand(
  { name: "state check", operands: ["FILE"], about: "Counts the resources, or lists each integrity fault.", flags: {} },
  async ([name = ""], _, terminal) => {
    const { snapshot } = await read(name, terminal);
    const faults = checkIntegrity(snapshot.resources);
    const resources = `${snapshot.resources.length} resource${snapshot.resources.length === 1 ? "" : "s"}`;
    const verdict =
      faults.length > 0
        ? `${plural(faults.length, "integrity fault")}. See \`stackstep state repair\`.`
        : "no integrity fault.";
    print(terminal, [...faults.map(({ message }) => message), ...pendingLines(snapshot), `${resources}, ${verdict}`]);
    return faults.length > 0 ? 1 : 0;
  },
);

const list = defineCommand(
  {
    name: "state list",
    operands: ["FILE"],
    about: "Prints each resource's URN, ID and marks, with tabs between.",
    flags: {},
  },
  async ([name = ""], _, terminal) => {
    const { snapshot } = await read(name, terminal);
    const marks = ["protect", "taint", "external", "delete", "pendingReplacement"] as const;
    print(
      terminal,
      snapshot.resources.map((each) => [each.urn, each.id, marks.filter((mark) => each[mark])].join("\t").trimEnd()),
    );
    return 0;
  },
);

const outputs = defineCommand(
  {
    name: "state outputs",
    operands: ["FILE"],
    about: "Prints the stack's outputs as JSON.",
    flags: { "show-secrets": STACK_FLAGS["show-secrets"] },
  },
  async ([name = ""], flags, terminal) => {
    const { keys, file, snapshot } = await read(name, terminal);
    const shown = flags["show-secrets"]
      ? reveal(outputsOf(await openedSnapshot(file, keys)))
      : blind(outputsOf(snapshot));
    terminal.out(`${JSON.stringify(shown, (_, value) => (isSealedSecret(value) ? "[secret]" : value), 2)}\n`);
    return 0;
  },
);

const marking = (kind: "protect" | "unprotect" | "taint" | "untaint", about: string) =>
  defineCommand(
    { name: `state ${kind}`, operands: ["FILE", "RESOURCE"], about, flags: { wait } },
    ([name = "", text = ""], flags, terminal) =>
      change(name, flags.wait, terminal, (snapshot) => {
        const urn = requireUrn(text, snapshot.resources);
        return [applyEdit(snapshot, { kind, urn }), [`${urn} is ${kind}ed.`]];
      }),
  );

const forget = defineCommand(
  {
    name: "state delete",
    operands: ["FILE", "RESOURCE"],
    about: "Forgets a resource, and leaves its object alone.",
    flags: { dependents: { help: "Also forget what needs it" }, force: { help: "Even if it is protected" }, wait },
  },
  ([name = "", text = ""], { dependents, force, wait }, terminal) =>
    change(name, wait, terminal, (snapshot) => {
      const next = applyEdit(snapshot, {
        kind: "delete",
        urn: requireUrn(text, snapshot.resources),
        dependents,
        force,
      });
      const kept = new Set(next.resources);
      return [next, snapshot.resources.filter((each) => !kept.has(each)).map(({ urn }) => `${urn} is forgotten.`)];
    }),
);

const rename = defineCommand(
  {
    name: "state rename",
    operands: ["FILE", "RESOURCE", "NAME"],
    about: "Gives a resource a new name.",
    flags: { wait },
  },
  ([file = "", text = "", name = ""], flags, terminal) =>
    change(file, flags.wait, terminal, (snapshot) => {
      const urn = requireUrn(text, snapshot.resources);
      return [applyEdit(snapshot, { kind: "rename", urn, name }), [`${urn} is now named ${name}.`]];
    }),
);

const move = defineCommand(
  {
    name: "state move",
    operands: ["FILE", "STACK"],
    about: "Renames the stack to STACK or PROJECT/STACK.",
    flags: { wait },
  },
  ([file = "", to = ""], flags, terminal) =>
    change(file, flags.wait, terminal, (snapshot) => {
      const slash = to.lastIndexOf("/");
      const project = slash < 0 ? (stackOf(snapshot)?.project ?? "") : to.slice(0, slash);
      const name = checkedName({ project, stack: to.slice(slash + 1) });
      return [moveSnapshot(snapshot, name), [`The stack is now ${name.project}/${name.stack}.`]];
    }),
);

const mend = defineCommand(
  {
    name: "state repair",
    operands: ["FILE"],
    about: "Shows what a repair would change.",
    flags: { apply: { help: "Make the repair" }, wait },
  },
  async ([name = ""], flags, terminal) => {
    const repaired = (before: Snapshot) => {
      const { snapshot, fixes, remaining } = repair(before);
      if (remaining.length > 0) {
        const faults = remaining.map(({ message }) => message);
        throw new StackstepError(
          "integrity",
          ["A repair cannot mend these, so edit the file:", ...faults].join("\n  "),
        );
      }
      const ending = flags.apply ? "The state is repaired." : "Nothing was changed. --apply makes this repair.";
      return [snapshot, [...fixes, fixes.length > 0 ? ending : "The state needs no repair."]] as const;
    };
    if (flags.apply) return change(name, flags.wait, terminal, repaired);
    print(terminal, repaired((await read(name, terminal)).snapshot)[1]);
    return 0;
  },
);

const SUBCOMMANDS: Readonly<Record<string, Command>> = {
  check,
  convert,
  list,
  outputs,
  repair: mend,
  protect: marking("protect", "Makes the engine refuse to delete a resource."),
  unprotect: marking("unprotect", "Lets a resource be deleted again."),
  taint: marking("taint", "Makes the next update replace a resource."),
  untaint: marking("untaint", "Takes a taint back."),
  delete: forget,
  rename,
  move,
};

export const state: Command = async ([name = "", ...args], terminal) => {
  const command = own(SUBCOMMANDS, name);
  if (command) return command(args, terminal);
  const usage = `Usage: stackstep state ${Object.keys(SUBCOMMANDS).join("|")} FILE ...\nEach takes --help.`;
  if (name !== "--help" && name !== "-h") throw new UsageError(usage);
  print(terminal, [usage]);
  return 0;
};
