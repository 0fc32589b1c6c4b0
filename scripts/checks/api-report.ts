// Compares the built package's declarations with docs/api-report.api.md. With --update, writes that report.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Extractor, ExtractorConfig, ExtractorLogLevel } from "@microsoft/api-extractor";
import { conclude, entries, filesUnder, importsOf, root } from "../project.ts";

const update = process.argv.includes("--update");
const work = join(root, "test-results/api-report");
const everything = join(work, "index.d.ts");

mkdirSync(work, { recursive: true });
writeFileSync(
  everything,
  entries
    .map((name) => [name === "index" ? "stackstep" : `stackstep_${name}`, `../../dist/types/src/entries/${name}.js`])
    .map(([namespace, path]) => `import * as ${namespace} from "${path}";\nexport { ${namespace} };\n`)
    .join(""),
);

const silent = { default: { logLevel: ExtractorLogLevel.None } };
const config = ExtractorConfig.prepare({
  configObjectFullPath: undefined,
  packageJsonFullPath: join(root, "package.json"),
  configObject: {
    projectFolder: root,
    mainEntryPointFilePath: everything,
    newlineKind: "lf",
    compiler: {
      overrideTsconfig: {
        compilerOptions: { target: "es2023", module: "nodenext", strict: true, types: ["node"] },
        files: [everything],
      },
    },
    apiReport: {
      enabled: true,
      reportFileName: "api-report",
      reportFolder: join(root, "docs"),
      reportTempFolder: work,
      includeForgottenExports: true,
    },
    messages: {
      compilerMessageReporting: { default: { logLevel: ExtractorLogLevel.Error } },
      extractorMessageReporting: silent,
      tsdocMessageReporting: silent,
    },
  },
});
const result = Extractor.invoke(config, {
  localBuild: update,
  printApiReportDiff: !update,
  messageCallback(message) {
    if (/^console-(preamble|compiler-version-notice)$/.test(message.messageId)) message.handled = true;
  },
});

const leaks = filesUnder("dist/types", /\.d\.ts$/).flatMap((file) =>
  importsOf(file, readFileSync(join(root, file), "utf8"))
    .filter((specifier) => /^comlink$|^idb$|^@bufbuild\/|_pb\.js$/.test(specifier))
    .map((specifier) => `${file} exposes the types of ${specifier}`),
);

conclude([
  ...leaks,
  ...(result.errorCount > 0 ? ["The declarations do not compile."] : []),
  ...(result.apiReportChanged && !update ? ["The public API changed. If you mean it, run `npm run api-report`."] : []),
]);
