// Shows a project and its packages' declarations to TypeScript's language service, as files on a disk.
import type TS from "typescript-service";
import { isScript } from "../file-kinds.ts";
import { LIB_FOLDER } from "./served.ts";

export type Texts = Readonly<Record<string, string>>;

export const PROJECT = "/project/";
const MODULES = "/node_modules/";

/** A project chooses how strict it is. How modules are found and what exists is as in the sandbox. */
function optionsOf(ts: typeof TS, tsconfig = '{ "compilerOptions": { "strict": true } }'): TS.CompilerOptions {
  const { compilerOptions } = ts.parseConfigFileTextToJson("tsconfig.json", tsconfig).config ?? {};
  return {
    ...ts.convertCompilerOptionsFromJson(compilerOptions, PROJECT).options,
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.Preserve,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    moduleDetection: ts.ModuleDetectionKind.Force,
    lib: ["lib.es2023.d.ts"],
    types: ["node"],
    typeRoots: [`${MODULES}@types`],
    pathsBasePath: PROJECT,
    allowJs: true,
    allowImportingTsExtensions: true,
    resolveJsonModule: true,
    skipLibCheck: true,
    noEmit: true,
  };
}

export function openService(ts: typeof TS) {
  let files = new Map<string, { readonly text: string; readonly version: number }>();
  let folders = new Map<string, Set<string>>();
  let options: TS.CompilerOptions = {};
  let version = 0;
  let pathsChanged = false;

  const within = (folder: string) => [...(folders.get(folder.replace(/\/$/, "")) ?? [])];
  const host: TS.LanguageServiceHost & { hasInvalidatedResolutions(): boolean } = {
    getProjectVersion: () => String(version),
    getCompilationSettings: () => options,
    getScriptFileNames: () => [...files.keys()].filter((path) => path.startsWith(PROJECT) && isScript(path)),
    getScriptVersion: (path) => String(files.get(path)?.version),
    getScriptSnapshot: (path) => {
      const file = files.get(path);
      return file && ts.ScriptSnapshot.fromString(file.text);
    },
    getCurrentDirectory: () => PROJECT,
    getDefaultLibFileName: () => `${MODULES}${LIB_FOLDER}/lib.es2023.d.ts`,
    useCaseSensitiveFileNames: () => true,
    readFile: (path) => files.get(path)?.text,
    fileExists: (path) => files.has(path),
    directoryExists: (path) => within(path).length > 0,
    getDirectories: (folder) => within(folder).flatMap((path) => (folders.has(path) ? path.replace(/.*\//, "") : [])),
    readDirectory: (folder) => within(folder).filter((path) => files.has(path)),
    // A file that has not changed may import one that has just arrived.
    hasInvalidatedResolutions: () => pathsChanged,
  };
  const service = ts.createLanguageService(host);

  function listFolders(): void {
    folders = new Map();
    for (const path of files.keys()) {
      for (let child = path; child !== ""; ) {
        const parent = child.slice(0, child.lastIndexOf("/"));
        folders.set(parent, (folders.get(parent) ?? new Set<string>()).add(child));
        child = parent;
      }
    }
  }

  /** The service, for these files of the project and these under node_modules. It reads again only what has changed. */
  return function serviceFor(project: Texts, modules: Iterable<readonly [string, string]>): TS.LanguageService {
    const before = files;
    let changed = false;
    files = new Map();
    pathsChanged = false;
    const add = (path: string, text: string) => {
      const known = before.get(path);
      changed ||= known?.text !== text;
      pathsChanged ||= !known;
      files.set(path, known?.text === text ? known : { text, version: version + 1 });
    };
    for (const [path, text] of Object.entries(project)) add(PROJECT + path, text);
    for (const [path, text] of modules) add(MODULES + path, text);
    pathsChanged ||= files.size !== before.size;
    if (pathsChanged) listFolders();
    if (changed || pathsChanged) version++;
    options = optionsOf(ts, project["tsconfig.json"]);
    return service;
  };
}
