// A plan on the terminal, in colour where there is colour.
import type { PlanText } from "../../../entries/tools.ts";
import { printable, type Terminal } from "../terminal.ts";

const COLORS: Partial<Record<PlanText["lines"][number]["kind"], number>> = {
  create: 32,
  import: 32,
  update: 33,
  replace: 35,
  delete: 31,
  failed: 31,
  note: 2,
};

export function printPlan(terminal: Terminal, { lines }: PlanText): void {
  const painted = lines.map(({ kind, text }) =>
    terminal.color && COLORS[kind] ? `\x1b[${COLORS[kind]}m${printable(text)}\x1b[0m` : printable(text),
  );
  if (painted.length > 0) terminal.out(`${painted.join("\n")}\n\n`);
}
