// `npm run test:real`: a team's backend on MinIO and moto, with the real Pulumi CLI and Chromium.
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { alias } from "../../vite.config.ts";

export default defineConfig({
  root: fileURLToPath(new URL("../..", import.meta.url)),
  resolve: { alias },
  test: {
    name: "real",
    include: ["test/real/*.test.ts"],
    globalSetup: "test/real/support/set-up.ts",
    maxWorkers: 2,
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 120_000 } },
  },
});
