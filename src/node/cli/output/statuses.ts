// What providers say that they are doing now. A screen redraws it under the other lines, and a log gets each change.
import type { EngineEvent } from "../../../entries/common.ts";
import { describeEvent } from "../../../entries/tools.ts";
import { printable, say, type Terminal } from "../terminal.ts";

const MOST_LINES = 8;
const LONGEST_LINE = 300;
const ERASE_BELOW = "\x1b[J";
const [WRAP_OFF, WRAP_ON] = ["\x1b[?7l", "\x1b[?7h"];

export function statusDisplay(terminal: Terminal) {
  const lines = new Map<string | undefined, string>();
  let shown = false;

  /** Leaves the cursor above the lines, where the next message belongs. */
  function draw(): void {
    const rows: string[] = [];
    for (const line of lines.values()) {
      if (rows.length === MOST_LINES) break;
      rows.push(printable(line.slice(0, LONGEST_LINE)));
    }
    if (lines.size > rows.length) rows.push(`  and ${lines.size - rows.length} more`);
    terminal.err(`${WRAP_OFF}${rows.join("\n")}\n${WRAP_ON}\x1b[${rows.length}A`);
    shown = true;
  }

  return {
    /** Comes before anything else is printed. */
    hide(): void {
      if (shown) terminal.err(ERASE_BELOW);
      shown = false;
    },
    follow(event: EngineEvent): void {
      if (event.kind === "diagnostic" && event.ephemeral) {
        const line = describeEvent(event, { progress: true })?.replaceAll("\n", " ");
        if (line && !terminal.live && line !== lines.get(event.urn)) say(terminal, line);
        if (line) lines.set(event.urn, line);
        else lines.delete(event.urn);
      } else if (event.kind === "resource-outputs" || event.kind === "operation-failed") lines.delete(event.step.urn);
      else if (event.kind === "summary") lines.clear();
      if (terminal.live && lines.size > 0) draw();
    },
  };
}
