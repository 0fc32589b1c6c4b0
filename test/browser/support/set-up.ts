import { executableOf } from "./executables.ts";

/** Installs missing browsers before the first test's clock starts. One that cannot be had fails the tests that need it. */
export default function setUp(): void {
  for (const name of ["chromium", "firefox"] as const) {
    try {
      executableOf(name);
    } catch (error) {
      console.error(String(error));
    }
  }
}
