import axe from "axe-core";

/** Each serious or critical finding, in both themes. */
export async function seriousFindings(page) {
  await page.evaluate(axe.source);
  const findings = [];
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() => globalThis.axe.run({ resultTypes: ["violations"] }));
    for (const { id, impact, nodes } of violations)
      if (impact === "serious" || impact === "critical")
        findings.push(`${colorScheme} ${id}: ${nodes.map(({ target }) => target).join(" | ")}`);
  }
  return findings;
}
