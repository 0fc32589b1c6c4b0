// A plan as Markdown, for a pull request.
import type { RunResult } from "stackstep";
import { describePlan } from "stackstep/tools";
import { planSummary } from "./summary.ts";

/** The first character of a line gives it its colour in a `diff` block. */
const MARKS: Readonly<Record<string, string>> = {
  create: "+",
  import: "+",
  update: "!",
  replace: "!",
  delete: "-",
  discard: "-",
};

/** Names and values are the user's, so they stand only in code, behind more backticks than they hold in a row. */
const ticksFor = (text: string, least: number) =>
  "`".repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), least));

function block(language: string, lines: readonly string[]): string[] {
  if (lines.length === 0) return [];
  const text = lines.join("\n");
  const fence = ticksFor(text, 3);
  return [`${fence}${language}\n${text}\n${fence}`];
}

export function planMarkdown(stack: string, { changes, diagnostics }: RunResult, simulated: boolean): string {
  const steps = describePlan(changes).lines.map(({ kind, text }) =>
    // A row's own sign gives way to the block's.
    (kind === "note" || kind === "property" ? ` ${text}` : (MARKS[kind] ?? " ") + text.slice(1)).replaceAll(
      /[\r\n]+/g,
      " ",
    ),
  );
  const warnings = diagnostics.flatMap(({ severity, message }) =>
    severity === "warning" ? `warning: ${message}` : [],
  );
  return `${[
    `### Plan for \`${stack}\``,
    `**${planSummary(changes)}**`,
    ...block("diff", steps),
    ...block("text", warnings),
    `Previewed by Stackstep, ${simulated ? "against a simulated cloud" : "with real providers"}.`,
  ].join("\n\n")}\n`;
}
