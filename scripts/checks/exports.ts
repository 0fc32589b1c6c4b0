// Fails unless each export is listed in the reference, listed on the page for tool builders, or deprecated.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { conclude, entryFiles, root } from "../project.ts";
import { groupProblems, namesListedIn } from "./api/export-groups.ts";
import { exportsOf, withProgram } from "./api/program.ts";

const listedIn = (page: string) => namesListedIn(readFileSync(join(root, page), "utf8"));

const exported = withProgram([...entryFiles.values()], (program, checker) =>
  [...entryFiles.values()]
    .flatMap((file) => exportsOf(program, file))
    .map((symbol) => ({ name: symbol.name, tags: checker.getJsDocTagsOfSymbol(symbol).map((tag) => tag.name) })),
);

conclude(
  groupProblems(new Set(exported.map(({ name }) => name)), {
    "listed in docs/api.md": listedIn("docs/api.md"),
    "listed in docs/tools.md": listedIn("docs/tools.md"),
    "marked @deprecated": exported.filter(({ tags }) => tags.includes("deprecated")).map(({ name }) => name),
  }),
);
