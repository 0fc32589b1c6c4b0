// The commands on a state that call no provider. They leave a file's secrets as they are, and so need no passphrase.
import { type Instance, isSealedSecret, isSecret, type Stack, StackstepError } from "../../../entries/common.ts";
import { defineGroup, UsageError } from "../arguments.ts";
import { FLAGS } from "../flags.ts";
import { asUsageError, urnFinder } from "../open-state.ts";
import { pendingLines } from "../output/diagnostics.ts";
import { change, read, stateCommand, type Work } from "../state-target.ts";
import { plural, print, printJson, type Terminal, warn } from "../terminal.ts";
import { moveResources } from "./move-resources.ts";
import { changePassphrase } from "./passphrase.ts";

const { wait } = FLAGS.stack;

const check = stateCommand(
  { name: "check", about: "Counts the resources, or lists each integrity fault.", flags: {} },
  (target, _, __, terminal) =>
    read(target, terminal, async (stack) => {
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

const convert = stateCommand(
  {
    name: "convert",
    about: "Imports a state of any version, and prints its export. Secrets stay as they came.",
    flags: {},
  },
  (target, _, __, terminal) => {
    // A backend's secrets are open once it is, and it must not be written to.
    if ("url" in target)
      return read(target, terminal, async (stack) => {
        printJson(terminal, await stack.export());
        return 0;
      });
    // The import repeats the warnings of the reading.
    const said = new Set<string>();
    const once: Terminal = { ...terminal, err: (text) => said.has(text) || (said.add(text) && terminal.err(text)) };
    return read(target, once, async (stack) => {
      const text = await stack.export({ showSecrets: true, keepSealed: true });
      for (const warning of (await stack.import(text, { keepSealed: true })).warnings) warn(once, warning);
      printJson(terminal, text);
      return 0;
    });
  },
);

const list = stateCommand(
  {
    name: "list",
    about: "Prints each resource's URN, ID and marks, with tabs between.",
    flags: {},
  },
  async (target, _, __, terminal) => {
    const { resources } = await read(target, terminal, (stack) => stack.snapshot());
    const cell = (text = "") => text.replaceAll("\t", "\\t");
    const marks = ["protect", "taint", "external", "delete", "pendingReplacement"] as const;
    print(
      terminal,
      resources.map((each) => [cell(each.urn), cell(each.id), marks.filter((mark) => each[mark])].join("\t").trimEnd()),
    );
    return 0;
  },
);

function printValue(terminal: Terminal, shown: object): void {
  const plain = (value: unknown): unknown =>
    isSecret(value) ? plain(value.value) : isSealedSecret(value) ? "[secret]" : value;
  printJson(
    terminal,
    JSON.stringify(shown, (_, value) => plain(value), 2),
  );
}

const outputs = stateCommand(
  {
    name: "outputs",
    about: "Prints the stack's outputs as JSON.",
    flags: { "show-secrets": FLAGS.stack["show-secrets"] },
  },
  async (target, _, { "show-secrets": showSecrets }, terminal) => {
    const shown = await read(target, terminal, (stack) => stack.outputs({ showSecrets }), { keepSealed: !showSecrets });
    printValue(terminal, shown);
    return 0;
  },
);

const get = stateCommand(
  {
    name: "get",
    operands: ["RESOURCE"],
    about: "Prints a resource's record as JSON.",
    flags: { "show-secrets": FLAGS.stack["show-secrets"] },
  },
  async (target, [text = ""], { "show-secrets": showSecrets }, terminal) => {
    const work: Work<object> = async (stack) => {
      const urn = await urnFinder(stack)(text);
      const namesakes = (await stack.snapshot({ showSecrets })).resources.filter((each) => each.urn === urn);
      const { key: _, extra, ...found } = namesakes.find((each) => !each.delete) ?? namesakes[0] ?? {};
      if ("urn" in found) return { ...found, ...extra };
      throw new StackstepError("not-found", `${urn} is not in the state. See \`stackstep state list\`.`);
    };
    printValue(terminal, await read(target, terminal, work, { keepSealed: !showSecrets }));
    return 0;
  },
);

const all = { help: "Every resource, in place of RESOURCE" } as const;

const isObject = ({ custom, external, type }: Instance) => custom && !external && !type.startsWith("pulumi:providers:");

/** The resources that `texts` name, or else all that `fit`. */
async function chosen(stack: Stack, texts: string[], everything: boolean | undefined, fit = (_: Instance) => true) {
  if (texts.length > 0 === Boolean(everything)) throw new UsageError("Give either RESOURCE or --all");
  const urns = everything
    ? (await stack.snapshot()).resources.filter(fit).map(({ urn }) => urn)
    : await Promise.all(texts.map(urnFinder(stack)));
  const [urn, ...also] = new Set(urns);
  if (urn === undefined) throw new StackstepError("not-found", "The state has no resources");
  return { urn, also };
}

const marking = (kind: "protect" | "unprotect" | "taint" | "untaint", about: string) =>
  stateCommand(
    { name: kind, operands: ["[RESOURCE...]"], about, flags: { all, wait } },
    (target, texts, flags, terminal) =>
      change(target, flags, terminal, async (stack) => {
        const { urn, also } = await chosen(stack, texts, flags.all, kind === "taint" ? isObject : undefined);
        await stack.edit({ kind, urn, also });
        return [urn, ...also].map((each) => `${each} is ${kind}ed.`);
      }),
  );

const forget = stateCommand(
  {
    name: "delete",
    operands: ["[RESOURCE...]"],
    about: "Forgets resources, and leaves their objects alone.",
    flags: { all, dependents: { help: "Also forget what needs them" }, force: { help: "Even if protected" }, wait },
  },
  (target, texts, { all, dependents, force, wait }, terminal) =>
    change(target, { wait }, terminal, async (stack) => {
      const urns = async () => (await stack.snapshot()).resources.map(({ urn }) => urn);
      const before = await urns();
      await stack.edit({ kind: "delete", ...(await chosen(stack, texts, all)), dependents, force });
      const kept = new Set(await urns());
      return before.filter((urn) => !kept.has(urn)).map((urn) => `${urn} is forgotten.`);
    }),
);

const rename = stateCommand(
  {
    name: "rename",
    operands: ["RESOURCE", "NAME"],
    about: "Gives a resource a new name.",
    flags: { wait },
  },
  (target, [text = "", name = ""], flags, terminal) =>
    change(target, flags, terminal, async (stack) => {
      const urn = await urnFinder(stack)(text);
      await stack.edit({ kind: "rename", urn, name });
      return [`${urn} is now named ${name}.`];
    }),
);

const move = stateCommand(
  {
    name: "move",
    operands: ["STACK"],
    about: "Renames the stack to STACK or PROJECT/STACK.",
    flags: { wait },
  },
  (target, [name = ""], flags, terminal) =>
    change(target, flags, terminal, async (from, engine) => {
      const slash = name.lastIndexOf("/");
      const { resources, pending } = await from.info();
      if ("path" in target && slash < 0 && resources + pending === 0)
        throw new UsageError(`${target.path} names no project. Give PROJECT/STACK`);
      const to = { project: slash < 0 ? from.project : name.slice(0, slash), stack: name.slice(slash + 1) };
      if (to.project !== from.project || to.stack !== from.stack)
        await engine.renameStack(from, to).catch(asUsageError);
      return [`The stack is now ${to.project}/${to.stack}.`];
    }),
);

const repair = stateCommand(
  {
    name: "repair",
    about: "Shows what a repair would change.",
    flags: { apply: { help: "Make the repair" }, wait },
  },
  async (target, _, { apply, wait }, terminal) => {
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
    if (apply) return change(target, { wait }, terminal, work);
    print(terminal, await read(target, terminal, work));
    return 0;
  },
);

export const state = defineGroup("state", {
  check,
  convert,
  list,
  get,
  outputs,
  repair,
  protect: marking("protect", "Makes the engine refuse to delete a resource."),
  unprotect: marking("unprotect", "Lets a resource be deleted again."),
  taint: marking("taint", "Makes the next update replace a resource."),
  untaint: marking("untaint", "Takes a taint back."),
  delete: forget,
  rename,
  move,
  "move-resources": moveResources,
  "change-passphrase": changePassphrase,
});
