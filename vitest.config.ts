// `npm test` leaves the projects named "slow-…" to `npm run test:slow`. test/real has its own file. `.ci/run` runs all.
import { defineConfig, type TestUserConfig } from "vitest/config";
import { alias } from "./vite.config.ts";

/** They count work and storage on stacks of thousands, run the compiler on whole packages, or start many processes. */
const SLOW_IN_NODE = [
  "test/**/growth.test.ts",
  "test/package/released-api.test.ts",
  "test/gateway/{outcomes,sessions}.test.ts",
  "test/cli/node-project.test.ts",
];
/** It packs and installs the package, and builds hosts with it. */
const PACKAGING = ["test/browser/package/**/*.test.ts"];
/** Each of their many cases starts a sandbox, a gateway or the whole playground. */
const SLOW_IN_BROWSERS = [
  "test/browser/{typescript,programs,learn}/*.test.ts",
  "test/browser/playground/!(editing).test.ts",
  "test/browser/gateway/{durability,plugins}.test.ts",
];
const globalSetup = "test/browser/support/set-up.ts";

const inNode = { testTimeout: 60_000, hookTimeout: 60_000 };
const inBrowsers = { testTimeout: 180_000, hookTimeout: 600_000, expect: { poll: { timeout: 30_000 } } };

const project = ({ exclude = [], ...test }: TestUserConfig) => ({
  resolve: { alias },
  test: { ...test, exclude: ["**/node_modules/**", "**/fixtures/**", ...exclude] },
});

export default defineConfig({
  test: {
    // By default one core is left idle, which is half of a small machine.
    maxWorkers: "100%",
    projects: [
      project({
        ...inNode,
        name: "node",
        include: ["test/**/*.test.ts"],
        exclude: ["test/browser/**", "test/real/**", ...SLOW_IN_NODE],
      }),
      project({
        ...inBrowsers,
        name: "browser",
        include: ["test/browser/**/*.test.ts"],
        exclude: [...PACKAGING, ...SLOW_IN_BROWSERS],
        globalSetup,
      }),
      project({ ...inNode, name: "slow-node", include: SLOW_IN_NODE }),
      project({ ...inBrowsers, name: "slow-browser", include: SLOW_IN_BROWSERS, globalSetup }),
      project({ ...inBrowsers, name: "slow-packaging", include: PACKAGING }),
    ],
  },
});
