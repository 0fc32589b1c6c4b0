// Runs once, before the first browser test's clock starts: builds the package, and installs missing browsers.
import type { TestProject } from "vitest/node";
import { executableOf } from "./executables.ts";
import { buildPackage } from "./pages.ts";

export default async function setUp(project: TestProject): Promise<void> {
  await buildPackage();
  project.onTestsRerun(buildPackage);
  for (const name of ["chromium", "firefox"] as const) {
    try {
      executableOf(name);
    } catch (error) {
      // Only the tests that need this browser fail.
      console.error(String(error));
    }
  }
}
