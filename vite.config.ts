import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";
import { sandboxPlugin } from "./scripts/build/sandbox/vite-plugin.ts";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

/** Inside this repository the package's entry points are its source, as `paths` in tsconfig.json also says. */
export const alias = [
  { find: /^stackstep$/, replacement: here("src/entries/index.ts") },
  { find: /^stackstep\/(\w+)$/, replacement: here("src/entries/$1.ts") },
];

export default defineConfig({
  root: here("playground"),
  base: "./",
  resolve: { alias },
  plugins: [sandboxPlugin(here("playground"))],
  worker: { format: "es" },
  // The scan does not look inside workers, and a library that is found late reloads the page.
  optimizeDeps: { entries: ["index.html", here("worker/main.ts")] },
  build: {
    outDir: here("dist/playground"),
    emptyOutDir: true,
    target: "es2023",
    assetsInlineLimit: 0,
    license: { fileName: "licenses.md" },
  },
});
