import axe from "axe-core";
import { expect } from "vitest";

/** Fails on a serious or critical finding in either theme. Wait first for the view that is to be checked. */
export async function expectAccessible(page) {
  await page.evaluate(axe.source);
  const findings = [];
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() => globalThis.axe.run({ resultTypes: ["violations"] }));
    for (const { id, impact, nodes } of violations)
      if (impact === "serious" || impact === "critical")
        findings.push(`${colorScheme} ${id}: ${nodes.map(({ target }) => target).join(" | ")}`);
  }
  expect(findings).toEqual([]);
}
