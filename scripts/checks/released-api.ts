// Fails if anything that a release exported has been removed or narrowed.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { conclude, entryFiles, root } from "../project.ts";
import { breakingChanges } from "./api/breaking-changes.ts";

const releases = join(root, "test/package/fixtures/releases");

conclude(
  readdirSync(releases).flatMap((version) =>
    breakingChanges(join(releases, version), entryFiles).map((problem) => `Since ${version}: ${problem}`),
  ),
);
