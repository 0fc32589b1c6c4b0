// `npm run programs`: do Node projects deploy in a browser as they do under Node?
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { buildPackage, repository } from "../browser/support/index.ts";
import { checkProjects } from "./check.ts";

const USAGE = `Usage: npm run -s programs -- [OPTIONS] DIR...
Runs each project's code, also under Node, where nothing confines it.
  --packages DIR   Keep npm's packages here
  --install-only   Only install them, so that the projects can then be run with no network
  --offline        Install none
  --no-build       Use dist/ as it is
  --jobs N         How many projects run at once. 1 if absent
  --seconds N      The time for each operation. 120 if absent`;

const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const;
const { values, positionals } = parseArgs({
  options: {
    packages: text,
    seconds: text,
    jobs: text,
    "install-only": flag,
    offline: flag,
    "no-build": flag,
    help: flag,
  },
  allowPositionals: true,
});
const [seconds, jobs] = [Number(values.seconds ?? 120), Number(values.jobs ?? 1)];
if (values.help || positionals.length === 0 || !(seconds > 0 && jobs >= 1)) {
  console.error(USAGE);
  process.exit(values.help ? 0 : 2);
}

if (!values["no-build"] && !values["install-only"]) await buildPackage();
// npm runs a script in the package's folder, and says here where it was called.
process.chdir(process.env.INIT_CWD ?? ".");
const passed = await checkProjects(positionals, {
  packages: resolve(values.packages ?? join(repository, "node_modules/.cache/stackstep-programs")),
  offline: values.offline,
  installOnly: values["install-only"],
  seconds,
  jobs,
  print: console.log,
});
process.exitCode = passed ? 0 : 1;
