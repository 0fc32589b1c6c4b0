// The commands on a state file that call no provider. They leave its secrets as they are, and so need no passphrase.
import {
  type Engine,
  isSealedSecret,
  isSecret,
  type Stack,
  StackstepError,
  type StateEdit,
} from "../../../entries/common.ts";
import { defineCommand, defineGroup, UsageError } from "../arguments.ts";
import { FLAGS } from "../flags.ts";
import { asUsageError, type StateUse, urnFinder, withState } from "../open-state.ts";
import { pendingLines } from "../output/diagnostics.ts";
import { plural, print, printJson, type Terminal, warn } from "../terminal.ts";

const { wait } = FLAGS.stack;

type Work<T> = (stack: Stack, engine: Engine) => Promise<T>;

/** A state with no resources names no stack, and any name will do for it. */
const read = <T>(path: string, terminal: Terminal, work: Work<T>, use?: Omit<StateUse, "path">): Promise<T> =>
  withState(terminal, { path, keepSealed: true, ...use }, async (engine) => {
    const [{ project, stack } = { project: "project", stack: "dev" }] = await engine.listStacks();
    return work(await engine.selectStack({ project, stack }), engine);
  });

/** `work` resolves to the lines that say what it did. */
async function change(path: string, wait: boolean | undefined, terminal: Terminal, work: Work<readonly string[]>) {
  print(
    terminal,
    await terminal.interruptible((signal) => read(path, terminal, work, { write: { command: "state", wait, signal } })),
  );
  return 0;
}

const check = defineCommand(
  { name: "state check", operands: ["FILE"], about: "Counts the resources, or lists each integrity fault.", flags: {} },
  ([path = ""], _, terminal) =>
    read(path, terminal, async (stack) => {
      const [{ resources, pending }, { faults }] = [await stack.snapshot(), await stack.repair()];
      const count = `${resources.length} resource${resources.length === 1 ? "" : "s"}`;
      const verdict =
        faults.length > 0
          ? `${plural(faults.length, "integrity fault")}. See \`stackstep state repair\`.`
          : "no integrity fault.";
      print(terminal, [...faults, ...pendingLines(pending), `${count}, ${verdict}`]);
      return faults.length > 0 ? 1 : 0;
    }),
);

const convert = defineCommand(
  {
    name: "state convert",
    operands: ["FILE"],
    about: "Imports a state of any version, and prints its export. Secrets stay as they came.",
    flags: {},
  },
  ([path = ""], _, terminal) => {
    // The import repeats the warnings of the reading.
    const said = new Set<string>();
    const once: Terminal = { ...terminal, err: (text) => said.has(text) || (said.add(text) && terminal.err(text)) };
    return read(path, once, async (stack) => {
      const text = await stack.export({ showSecrets: true, keepSealed: true });
      for (const warning of (await stack.import(text, { keepSealed: true })).warnings) warn(once, warning);
      printJson(terminal, text);
      return 0;
    });
  },
);

const list = defineCommand(
  {
    name: "state list",
    operands: ["FILE"],
    about: "Prints each resource's URN, ID and marks, with tabs between.",
    flags: {},
  },
  async ([path = ""], _, terminal) => {
    const { resources } = await read(path, terminal, (stack) => stack.snapshot());
    const cell = (text = "") => text.replaceAll("\t", "\\t");
    const marks = ["protect", "taint", "external", "delete", "pendingReplacement"] as const;
    print(
      terminal,
      resources.map((each) => [cell(each.urn), cell(each.id), marks.filter((mark) => each[mark])].join("\t").trimEnd()),
    );
    return 0;
  },
);

const outputs = defineCommand(
  {
    name: "state outputs",
    operands: ["FILE"],
    about: "Prints the stack's outputs as JSON.",
    flags: { "show-secrets": FLAGS.stack["show-secrets"] },
  },
  async ([path = ""], { "show-secrets": showSecrets }, terminal) => {
    const shown = await read(path, terminal, (stack) => stack.outputs({ showSecrets }), { keepSealed: !showSecrets });
    const plain = (value: unknown): unknown =>
      isSecret(value) ? plain(value.value) : isSealedSecret(value) ? "[secret]" : value;
    printJson(
      terminal,
      JSON.stringify(shown, (_, value) => plain(value), 2),
    );
    return 0;
  },
);

/** Edits the resource that `text` names, and resolves to its URN. */
async function edit(stack: Stack, text: string, editOf: (urn: string) => StateEdit): Promise<string> {
  const urn = await urnFinder(stack)(text);
  await stack.edit(editOf(urn));
  return urn;
}

const marking = (kind: "protect" | "unprotect" | "taint" | "untaint", about: string) =>
  defineCommand(
    { name: `state ${kind}`, operands: ["FILE", "RESOURCE"], about, flags: { wait } },
    ([path = "", text = ""], flags, terminal) =>
      change(path, flags.wait, terminal, async (stack) => [
        `${await edit(stack, text, (urn) => ({ kind, urn }))} is ${kind}ed.`,
      ]),
  );

const forget = defineCommand(
  {
    name: "state delete",
    operands: ["FILE", "RESOURCE"],
    about: "Forgets a resource, and leaves its object alone.",
    flags: { dependents: { help: "Also forget what needs it" }, force: { help: "Even if it is protected" }, wait },
  },
  ([path = "", text = ""], { dependents, force, wait }, terminal) =>
    change(path, wait, terminal, async (stack) => {
      const urns = async () => (await stack.snapshot()).resources.map(({ urn }) => urn);
      const before = await urns();
      await edit(stack, text, (urn) => ({ kind: "delete", urn, dependents, force }));
      const kept = new Set(await urns());
      return before.filter((urn) => !kept.has(urn)).map((urn) => `${urn} is forgotten.`);
    }),
);

const rename = defineCommand(
  {
    name: "state rename",
    operands: ["FILE", "RESOURCE", "NAME"],
    about: "Gives a resource a new name.",
    flags: { wait },
  },
  ([path = "", text = "", name = ""], flags, terminal) =>
    change(path, flags.wait, terminal, async (stack) => [
      `${await edit(stack, text, (urn) => ({ kind: "rename", urn, name }))} is now named ${name}.`,
    ]),
);

const move = defineCommand(
  {
    name: "state move",
    operands: ["FILE", "STACK"],
    about: "Renames the stack to STACK or PROJECT/STACK.",
    flags: { wait },
  },
  ([path = "", name = ""], flags, terminal) =>
    change(path, flags.wait, terminal, async (from, engine) => {
      const slash = name.lastIndexOf("/");
      const { resources, pending } = await from.info();
      if (slash < 0 && resources + pending === 0) throw new UsageError(`${path} names no project. Give PROJECT/STACK`);
      const to = { project: slash < 0 ? from.project : name.slice(0, slash), stack: name.slice(slash + 1) };
      if (to.project !== from.project || to.stack !== from.stack)
        await engine.renameStack(from, to).catch(asUsageError);
      return [`The stack is now ${to.project}/${to.stack}.`];
    }),
);

const repair = defineCommand(
  {
    name: "state repair",
    operands: ["FILE"],
    about: "Shows what a repair would change.",
    flags: { apply: { help: "Make the repair" }, wait },
  },
  async ([path = ""], { apply, wait }, terminal) => {
    const work: Work<string[]> = async (stack) => {
      const { fixes, remaining } = await stack.repair();
      if (remaining.length > 0)
        throw new StackstepError(
          "integrity",
          ["A repair cannot mend these, so edit the file:", ...remaining].join("\n"),
        );
      if (fixes.length === 0) return ["The state needs no repair."];
      if (apply) await stack.repair({ apply });
      return [...fixes, apply ? "The state is repaired." : "Nothing was changed. --apply makes this repair."];
    };
    if (apply) return change(path, wait, terminal, work);
    print(terminal, await read(path, terminal, work));
    return 0;
  },
);

export const state = defineGroup("state", {
  check,
  convert,
  list,
  outputs,
  repair,
  protect: marking("protect", "Makes the engine refuse to delete a resource."),
  unprotect: marking("unprotect", "Lets a resource be deleted again."),
  taint: marking("taint", "Makes the next update replace a resource."),
  untaint: marking("untaint", "Takes a taint back."),
  delete: forget,
  rename,
  move,
});
