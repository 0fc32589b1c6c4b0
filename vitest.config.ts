import { defineConfig } from "vitest/config";
import { alias } from "./vite.config.ts";

const exclude = ["**/node_modules/**", "**/fixtures/**"];

// `npm test` leaves the projects named "slow-…" to `npm run test:slow`. `.ci/run` runs them all.
/** Packs and installs the package, and builds hosts with it. */
const PACKAGING = "test/browser/package/**/*.test.ts";
/** Counts work and storage on stacks of thousands. */
const GROWTH = "test/**/growth.test.ts";

const inNode = { testTimeout: 60_000, hookTimeout: 60_000 };
const inBrowsers = { testTimeout: 180_000, hookTimeout: 600_000, expect: { poll: { timeout: 30_000 } } };

export default defineConfig({
  resolve: { alias },
  test: {
    // By default one core is left idle, which is half of a small machine.
    maxWorkers: "100%",
    projects: [
      {
        extends: true,
        test: {
          ...inNode,
          name: "node",
          include: ["test/**/*.test.ts"],
          exclude: [...exclude, "test/browser/**", GROWTH],
        },
      },
      { extends: true, test: { ...inNode, name: "slow-growth", include: [GROWTH], exclude } },
      {
        extends: true,
        test: {
          ...inBrowsers,
          name: "browser",
          include: ["test/browser/**/*.test.ts"],
          exclude: [...exclude, PACKAGING],
          globalSetup: "test/browser/support/set-up.ts",
        },
      },
      {
        extends: true,
        test: { ...inBrowsers, name: "slow-packaging", include: [PACKAGING], exclude },
      },
    ],
  },
});
