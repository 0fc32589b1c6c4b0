// Fails if an import runs upward or in a circle, even for types alone, or a library is used outside its layer.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { conclude, filesUnder, importsOf, root } from "../project.ts";
import { circlesIn } from "./circles.ts";
import { importProblem } from "./layers.ts";

const files = ["src", "worker", "sandbox", "playground"].flatMap((folder) => filesUnder(folder, /\.ts$/));
const imports = new Map(files.map((file) => [file, importsOf(file, readFileSync(join(root, file), "utf8"))]));

conclude([
  ...[...imports].flatMap(([file, specifiers]) =>
    specifiers.flatMap((specifier) => {
      const problem = importProblem(file, specifier);
      return problem ? [`${file} imports ${specifier}: ${problem}`] : [];
    }),
  ),
  ...circlesIn(imports).map((circle) => `A circle of imports: ${circle.join(" → ")}`),
]);
