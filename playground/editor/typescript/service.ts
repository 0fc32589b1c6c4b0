// What the page can ask about a TypeScript project. Offsets count UTF-16 units from 0, and every answer is plain data.
import type TS from "typescript-service";
import { aliasEdit } from "./alias-edit.ts";
import { openService, PROJECT, type Texts } from "./host.ts";
import { importsIn } from "./imports.ts";
import { type Fetch, Library } from "./library.ts";
import { literalsOf } from "./literals.ts";
import type { EditorIndex } from "./served.ts";

const MAX_PROBLEMS = 100;
const PREFERENCES: TS.UserPreferences = { includeCompletionsWithInsertText: true };

export interface Question {
  /** The project's code, by path. */
  readonly texts: Texts;
  readonly file: string;
}

export type Service = ReturnType<typeof createService>;

export function createService(ts: typeof TS, index: EditorIndex, fetch: Fetch) {
  const library = new Library(index, fetch);
  const serviceFor = openService(ts);
  let added: Texts = {};

  async function about<T>({ texts, file }: Question, ask: (service: TS.LanguageService, path: string) => T) {
    const others = Object.entries(added);
    const scripts = others.filter(([path]) => !path.endsWith(".json"));
    await library.loadFor([...Object.values(texts), ...scripts.map(([, text]) => text)]);
    // A tarball of a built-in package takes its place whole.
    const replaced = Object.keys(index.packages).filter((name) => `${name}/package.json` in added);
    const builtIn = [...library.files].filter(([path]) => !replaced.some((name) => path.startsWith(`${name}/`)));
    return ask(serviceFor(texts, [...builtIn, ...others]), PROJECT + file);
  }

  const docsOf = (title: TS.SymbolDisplayPart[] | undefined, { documentation, tags = [] }: Partial<TS.QuickInfo>) => {
    const notes = tags.filter(({ name }) => name === "deprecated");
    const lines = [
      ...notes.map(({ text }) => `Deprecated. ${ts.displayPartsToString(text)}`),
      ts.displayPartsToString(documentation),
    ];
    return { title: ts.displayPartsToString(title), text: lines.join("\n\n").trim() };
  };

  /** Every resource's constructor says the same, and its class says what it is. */
  function classDocsAt(service: TS.LanguageService, path: string, at: number) {
    const program = service.getProgram();
    const holds = (node: TS.Node) => node.getStart() <= at && at <= node.end;
    const innermost = (node: TS.Node): TS.Node =>
      node.forEachChild((child) => holds(child) && innermost(child)) || node;
    const source = program?.getSourceFile(path);
    if (!program || !source) return undefined;
    const checker = program.getTypeChecker();
    const node = innermost(source);
    const type = ts.isIdentifier(node) && checker.getTypeAtLocation(node);
    const docs = type && type.getConstructSignatures().length > 0 && type.getSymbol()?.getDocumentationComment(checker);
    return docs && docs.length > 0 ? docs : undefined;
  }

  return {
    /** Of the packages that are not built in, by their path under node_modules. */
    setDeclarations(declarations: Texts): void {
      added = declarations;
    },

    problems: (question: Question) =>
      about(question, (service, path) => {
        const syntactic = service.getSyntacticDiagnostics(path);
        const found = syntactic.length > 0 ? syntactic : service.getSemanticDiagnostics(path);
        return found.slice(0, MAX_PROBLEMS).map(({ start = 0, length = 0, messageText }) => ({
          from: start,
          to: start + length,
          message: ts.flattenDiagnosticMessageText(messageText, "\n"),
        }));
      }),

    complete: (question: Question, at: number) =>
      about(question, (service, path) => {
        const { entries = [], optionalReplacementSpan } = service.getCompletionsAtPosition(path, at, PREFERENCES) ?? {};
        const options = entries
          .filter(({ name, kind }) => kind !== ts.ScriptElementKind.warning && !name.startsWith("__"))
          .map(({ name, insertText = name, kind, kindModifiers = "", sortText, replacementSpan }) => ({
            label: name,
            insert: insertText,
            from: replacementSpan?.start,
            detail: kindModifiers.includes("deprecated") ? "deprecated" : kind === "alias" ? "" : kind,
            rank: Number.parseInt(sortText, 10) || 99,
          }));
        return { from: optionalReplacementSpan?.start, options };
      }),

    describe: (question: Question, at: number, label: string) =>
      about(question, (service, path) => {
        const found = service.getCompletionEntryDetails(path, at, label, {}, undefined, PREFERENCES, undefined);
        return found && docsOf(found.displayParts, found);
      }),

    hover: (question: Question, at: number) =>
      about(question, (service, path) => {
        const found = service.getQuickInfoAtPosition(path, at);
        const documentation = classDocsAt(service, path, at) ?? found?.documentation;
        return (
          found && {
            from: found.textSpan.start,
            to: ts.textSpanEnd(found.textSpan),
            ...docsOf(found.displayParts, { ...found, documentation }),
          }
        );
      }),

    literals: (texts: Texts) => literalsOf(ts, texts),
    imports: (texts: Texts) => importsIn(ts, texts),
    aliasEdit: aliasEdit.bind(undefined, ts),
  };
}
