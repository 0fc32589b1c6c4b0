// Each export is chosen: it is in the core, or for tool builders, or deprecated.

/** The names in backticks in the first column of the table under a page's "Exports" heading. */
export function namesListedIn(page: string): string[] {
  const section = page.split(/^## /m).find((text) => /^Exports\r?\n/.test(text)) ?? "";
  const firstCells = section.match(/^\|[^|]*/gm) ?? [];
  return firstCells.flatMap((cell) => cell.match(/(?<=`)\w+(?=`)/g) ?? []);
}

/** `groups` gives the names in each group, by what the group is called in a problem. */
export function groupProblems(
  exported: ReadonlySet<string>,
  groups: Readonly<Record<string, readonly string[]>>,
): string[] {
  const titles = Object.keys(groups);
  return [...new Set([...exported, ...Object.values(groups).flat()])].flatMap((name) => {
    const homes = titles.filter((title) => groups[title]?.includes(name));
    if (!exported.has(name)) return `${name} is ${homes.join(" and ")}, but is not exported`;
    if (homes.length === 0) return `${name} is exported, and must be one of: ${titles.join(", ")}`;
    return homes.length > 1 ? `${name} is ${homes.join(" and ")}, and may be only one` : [];
  });
}
