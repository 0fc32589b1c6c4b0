// `stackstep events`: shows or converts a log of engine events.
import {
  changesOf,
  describeEvent,
  describePlan,
  fromPulumiEvent,
  parseEventLog,
  toPulumiEvent,
} from "../../../entries/tools.ts";
import { readInput } from "../../disk/files.ts";
import { defineCommand } from "../arguments.ts";
import { printPlan } from "../output/plan.ts";
import { plural, print, printJson, say } from "../terminal.ts";

export const events = defineCommand(
  {
    name: "events",
    operands: ["FILE"],
    about: "Shows the steps in a log of `pulumi up --event-log`, or of `stackstep up --json`.",
    flags: {
      json: { help: "Convert each event in and out again, and print it" },
      "show-secrets": { help: "Print the secrets that the log holds in the clear" },
    },
  },
  async ([name = ""], flags, terminal) => {
    const showSecrets = flags["show-secrets"];
    const log = await parseEventLog(await readInput(name), { name, strict: flags.json });
    if (flags.json) {
      for (const event of log.events) printJson(terminal, JSON.stringify(toPulumiEvent(event, { showSecrets })));
      return 0;
    }
    for (const notice of log.notices) say(terminal, `notice: ${notice}`);
    // Writing an event out blinds its secrets.
    const shown = showSecrets ? log.events : log.events.map((event) => fromPulumiEvent(toPulumiEvent(event)));
    const plan = describePlan(changesOf(shown), { unchanged: true });
    printPlan(terminal, plan);
    const summary = log.events.find((event) => event.kind === "summary");
    print(terminal, [
      ...log.events.flatMap((event) => describeEvent(event) ?? []),
      plan.summary,
      summary ? `The run took ${plural(summary.durationSeconds, "second")}.` : "The log ends before the run did.",
    ]);
    return 0;
  },
);
