// Compiles each ts and tsx block of the README and the docs, on its own, against the public entry points.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { conclude, filesUnder, root, runTool } from "../project.ts";

const work = join(root, "test-results/samples");
const pages = ["README.md", ...filesUnder("docs", /(?<!\.api)\.md$/), ...filesUnder("examples", /\.md$/)];

rmSync(work, { recursive: true, force: true });
mkdirSync(work, { recursive: true });
let count = 0;
for (const page of pages) {
  const text = readFileSync(join(root, page), "utf8");
  for (const match of text.matchAll(/^ *```(tsx?|typescript)\r?\n(.*?)^ *```/gms)) {
    // Padded, so that an error's line is its line in the page.
    const padding = "\n".repeat(text.slice(0, match.index).split("\n").length);
    const name = `${page.replaceAll("/", "-")}.${++count}.${match[1] === "tsx" ? "tsx" : "ts"}`;
    writeFileSync(join(work, name), `${padding}${match[2]}\nexport {};\n`);
  }
}
writeFileSync(join(work, "tsconfig.json"), JSON.stringify({ extends: "../../tsconfig.json", include: ["."] }));

console.log(`${count} samples in ${pages.length} pages`);
conclude(runTool("typescript/bin/tsc", "-p", work) ? [] : ["A sample does not compile."]);
