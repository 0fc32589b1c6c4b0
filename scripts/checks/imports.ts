// Fails if an import runs upward, or a library is used outside the layer that owns it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { conclude, filesUnder, importsOf, root } from "../project.ts";
import { importProblem } from "./layers.ts";

const files = ["src", "worker", "playground"].flatMap((folder) => filesUnder(folder, /\.ts$/));

conclude(
  files.flatMap((file) =>
    importsOf(file, readFileSync(join(root, file), "utf8")).flatMap((specifier) => {
      const problem = importProblem(file, specifier);
      return problem ? [`${file} imports ${specifier}: ${problem}`] : [];
    }),
  ),
);
