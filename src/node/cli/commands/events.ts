import { plural } from "../../../elements/wording.ts";
import { createChangeLog } from "../../../events/changes.ts";
import { fromPulumiEvent, readEventLog, toPulumiEvent } from "../../../formats/events.ts";
import { readInput, unpacked } from "../../disk/files.ts";
import { defineCommand } from "../arguments.ts";
import { diagnosticLine } from "../output/diagnostics.ts";
import { changeLines, summaryLine } from "../output/plan.ts";
import { print, say } from "../terminal.ts";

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
    const log = readEventLog(unpacked(await readInput(name), name), { name, strict: flags.json === true });
    if (flags.json) {
      for (const event of log.events) terminal.out(`${JSON.stringify(toPulumiEvent(event, { showSecrets }))}\n`);
      return 0;
    }
    for (const notice of log.notices) say(terminal, `notice: ${notice}`);
    const changeLog = createChangeLog();
    for (const event of log.events) changeLog.add(showSecrets ? event : fromPulumiEvent(toPulumiEvent(event)));
    const changes = changeLog.changes();
    terminal.out(changeLines(changes, { color: terminal.color, unchanged: true }));
    const summary = log.events.find((event) => event.kind === "summary");
    print(terminal, [
      ...log.events.flatMap((event) => diagnosticLine(event) ?? []),
      summaryLine(changes),
      summary ? `The run took ${plural(summary.durationSeconds, "second")}.` : "The log ends before the run did.",
    ]);
    return 0;
  },
);
