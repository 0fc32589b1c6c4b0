// Reads what a module imports, and adds the calls by which the sandbox can name the line that a program is stuck on.
import type { AnyNode, Node, Program } from "acorn";
import { fullAncestor } from "acorn-walk";

/** The name by which rewritten code reaches `Probes`. */
export const PROBES = "__stackstep";

/** What CommonJS gives a module. An ES module often declares some of them itself. */
export const GIVEN = ["exports", "require", "module", "__filename", "__dirname"];

/** The loader's helpers for imports, by the names of the compilers' own, which differ from Node. */
const HELPERS = new Map([
  ["_interopRequireWildcard", "namespace"],
  ["__importStar", "namespace"],
  ["_interopRequireDefault", "withDefault"],
  ["__importDefault", "withDefault"],
]);

export interface Rewritten {
  readonly code: string;
  readonly imports: readonly { readonly specifier: string; readonly atTop: boolean }[];
  /** It also imports by a path that only its run can tell. */
  readonly computesImports: boolean;
  /** It has an `await` outside any function. */
  readonly awaits: boolean;
}

const marked = (added: string) => ` /*${PROBES}*/${added}/**/`;
const MARKED = new RegExp(` /\\*${PROBES}\\*/.*?/\\*\\*/`, "g");
export const withoutProbes = (code: string): string => code.replace(MARKED, "");

const isNamed = (node: AnyNode | null | undefined, name: string) => node?.type === "Identifier" && node.name === name;
const isChain = (node: Node) => node.type === "ChainExpression";
const isFunction = (node: Node) => node.type.includes("Function");

/** `probed` is for the project's own files. */
export function rewrite(code: string, tree: Program, probed: boolean): Rewritten {
  const edits: { at: number; text: string; skip?: number; order: number }[] = [];
  const imports: Rewritten["imports"][number][] = [];
  let awaits = false;
  let computesImports = false;

  // Inner nodes are visited first. At one place, they close before the outer ones, and open after them.
  function surround({ start, end }: Node, before: string, after: string): void {
    if (!probed) return;
    const order = edits.length;
    edits.push({ at: start, text: marked(before), order: code.length * 4 - order });
    edits.push({ at: end, text: marked(after), order });
  }
  const watchWait = (promise: Node) => surround(promise, `${PROBES}.awaited(()=>${PROBES}.here(),(`, "))");
  const replace = (at: number, skip: number, text: string) => edits.push({ at, skip, text, order: Infinity });

  fullAncestor(tree, (visited, _, ancestors) => {
    const node = visited as AnyNode;
    const atTop = () => !ancestors.some(isFunction);
    if (node.type === "AwaitExpression" || (node.type === "ForOfStatement" && node.await)) awaits ||= atTop();
    switch (node.type) {
      case "WhileStatement":
      case "DoWhileStatement":
      case "ForStatement":
      case "ForOfStatement":
        return surround(node.body, `{${PROBES}.loop();`, "}");
      case "AwaitExpression":
        return watchWait(node.argument);
      case "ThrowStatement":
        return surround(node.argument, `${PROBES}.thrown((`, "))");
      case "NewExpression": {
        const [executor] = node.arguments;
        if (!isNamed(node.callee, "Promise") || !executor || !isFunction(executor)) return;
        return surround(executor, `${PROBES}.executor(`, ")");
      }
      case "CallExpression": {
        const { callee, arguments: args } = node;
        const [first] = args;
        if (isNamed(callee, "require") && first?.type === "Literal" && typeof first.value === "string") {
          imports.push({ specifier: first.value, atTop: atTop() });
        } else computesImports ||= isNamed(callee, "require");
        const helper = callee.type === "Identifier" && HELPERS.get(callee.name);
        if (helper) replace(callee.start, callee.end - callee.start, `${PROBES}.${helper}`);
        // A call around part of an optional chain would keep the rest from being skipped.
        const isPlainMember = callee.type === "MemberExpression" && !callee.computed && callee.object.type !== "Super";
        if (isPlainMember && isNamed(callee.property, "then") && !ancestors.some(isChain)) watchWait(callee.object);
        const rejects =
          callee.type === "MemberExpression" && isNamed(callee.object, "Promise") && isNamed(callee.property, "reject");
        if (rejects && first && first.type !== "SpreadElement") surround(first, `${PROBES}.thrown((`, "))");
        return;
      }
      case "MetaProperty":
        if (node.meta.name === "import") replace(node.start, "import".length, PROBES);
        return;
      case "VariableDeclaration":
        // As a `var`, it keeps the given value until it is assigned, which the imports above it need.
        if (ancestors.length === 2 && node.declarations.some(({ id }) => GIVEN.some((name) => isNamed(id, name)))) {
          replace(node.start, node.kind.length, "var");
        }
    }
  });

  let rewritten = "";
  let from = 0;
  for (const { at, text, skip = 0 } of edits.sort((a, b) => a.at - b.at || a.order - b.order)) {
    rewritten += code.slice(from, at) + text;
    from = at + skip;
  }
  return { code: rewritten + code.slice(from), imports, computesImports, awaits };
}
