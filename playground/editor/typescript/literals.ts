// Finds the texts and numbers that a project's code spells out, and which of them it treats as secrets.
import { isSecretName } from "stackstep/yaml";
import type TS from "typescript-service";
import type { Texts } from "./host.ts";

export interface Literal {
  /** Without its quotes. */
  readonly from: number;
  readonly to: number;
  readonly value: string | number;
  readonly secret: boolean;
}

/** Calls whose arguments are keys, paths or separators, and no part of the value that they give. */
const LOOKS_UP = /^(get|require|read|import$|toString$|join$|split$|digest$|createH)/;
/** Calls of which only the first argument is. */
const CONVERTS = /^(from|stringify|jsonStringify|update)$/;

/** Throws if a script does not parse, since its secrets cannot then be found. */
export function literalsOf(ts: typeof TS, texts: Texts): Record<string, Literal[]> {
  /** What each name is given anywhere. Scopes are ignored, which can only hide more. */
  const given = new Map<string, TS.Node[]>();
  /** Of a secret's own value, only text is secret. Of one that is wrapped in `secret()`, every member is too. */
  const [named, wrapped] = [new Set<TS.Node>(), new Set<TS.Node>()];
  const found = new Map<TS.SourceFile, (TS.LiteralLikeNode | TS.NumericLiteral)[]>();

  const nameOf = (node: TS.Node | undefined): string => {
    if (node && ts.isPropertyAccessExpression(node)) return node.name.text;
    if (node && ts.isElementAccessExpression(node)) return nameOf(node.argumentExpression);
    return node && (ts.isMemberName(node) || ts.isStringLiteralLike(node)) ? node.text : "";
  };
  const memberOf = (object: TS.Node | undefined, name: string) =>
    object && ts.isObjectLiteralExpression(object)
      ? object.properties.find((property) => nameOf(property.name) === name)
      : undefined;
  const givenTo = (member: TS.Node | undefined) =>
    member && (ts.isPropertyAssignment(member) ? member.initializer : (member as TS.ShorthandPropertyAssignment).name);

  function give(name: string, value: TS.Node | undefined): void {
    if (!value) return;
    if (!given.get(name)?.push(value)) given.set(name, [value]);
    if (name === "stringData") wrapped.add(value);
    else if (isSecretName(name)) named.add(value);
  }

  function note(node: TS.Node): void {
    if (ts.hasOnlyExpressionInitializer(node)) give(nameOf(node.name), node.initializer);
    else if (ts.isShorthandPropertyAssignment(node) && isSecretName(node.name.text)) named.add(node.name);
    else if (ts.isBinaryExpression(node)) {
      const asked = ts.isCallExpression(node.left) ? node.left : undefined;
      if (node.operatorToken.kind === ts.SyntaxKind.EqualsToken) give(nameOf(node.left), node.right);
      // A default, as in `config.getSecret("key") ?? "default"` or `process.env.TOKEN || "default"`.
      else if (!/^(\?\?|\|\|)$/.test(node.operatorToken.getText())) return;
      else if (/Secret/.test(nameOf(asked?.expression))) wrapped.add(node.right);
      else if (isSecretName(nameOf(asked ? asked.arguments[0] : node.left))) named.add(node.right);
    } else if (ts.isCallExpression(node) && nameOf(node.expression) === "secret") {
      for (const argument of node.arguments) wrapped.add(argument);
    } else if (ts.isObjectLiteralExpression(node)) {
      // An environment variable, as in `{ name: "DB_PASSWORD", value: "..." }`.
      const [name, value] = [givenTo(memberOf(node, "name")), givenTo(memberOf(node, "value"))];
      if (name && value && ts.isStringLiteralLike(name) && isSecretName(name.text)) named.add(value);
    } else if (ts.isNewExpression(node)) {
      givenTo(memberOf(node.arguments?.[2], "additionalSecretOutputs"))?.forEachChild((name) => {
        const value = givenTo(memberOf(node.arguments?.[1], nameOf(name)));
        if (value) wrapped.add(value);
      });
    }
  }

  /** The expressions that a value is made from. */
  function sourcesOf(node: TS.Node, whole: boolean): readonly TS.Node[] {
    if (ts.isIdentifier(node)) return given.get(node.text) ?? [];
    if (ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node)) {
      const owners = given.get(nameOf(node.expression)) ?? [];
      const items = owners.flatMap((owner) => (ts.isArrayLiteralExpression(owner) ? [...owner.elements] : []));
      return [...items, ...owners.flatMap((owner) => givenTo(memberOf(owner, nameOf(node))) ?? [])];
    }
    if (ts.isCallExpression(node)) {
      const { expression: callee, arguments: all } = node;
      const passed = LOOKS_UP.test(nameOf(callee)) ? [] : CONVERTS.test(nameOf(callee)) ? all.slice(0, 1) : all;
      return [...passed, ...(ts.isPropertyAccessExpression(callee) ? [callee.expression] : [])];
    }
    if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse];
    if (ts.isObjectLiteralExpression(node)) return whole ? node.properties : [];
    if (ts.isPropertyAssignment(node)) return [node.initializer];
    if (ts.isNewExpression(node) || ts.isFunctionLike(node) || ts.isClassLike(node) || ts.isTypeNode(node)) return [];
    return node.getChildren();
  }

  for (const [file, text] of Object.entries(texts)) {
    const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);
    const [fault] = (source as { parseDiagnostics?: TS.DiagnosticWithLocation[] }).parseDiagnostics ?? [];
    if (fault && !file.endsWith(".json")) {
      const place = `${file}, line ${source.getLineAndCharacterOfPosition(fault.start).line + 1}`;
      const cause = ts.flattenDiagnosticMessageText(fault.messageText, " ");
      throw new Error(`Secrets cannot be found in a program that does not parse. ${place}: ${cause}`);
    }
    const literals: TS.LiteralLikeNode[] = [];
    // In a package.json, "jsonwebtoken" names a package.
    const marks = !/(^|\/)(package|package-lock|tsconfig)\.json$/.test(file);
    const search = (node: TS.Node): void => {
      const isLiteral = ts.isStringLiteral(node) || ts.isTemplateLiteralToken(node) || ts.isNumericLiteral(node);
      const { name, moduleSpecifier } = (node.parent ?? {}) as TS.ExportDeclaration;
      if (isLiteral && node !== (name as TS.Node) && node !== moduleSpecifier) literals.push(node);
      if (marks) note(node);
      node.forEachChild(search);
    };
    search(source);
    found.set(source, literals);
  }
  // A Set's iterator also visits what is added while it runs.
  for (const nodes of [wrapped, named])
    for (const node of nodes) for (const source of sourcesOf(node, nodes === wrapped)) nodes.add(source);

  function describe(node: TS.LiteralLikeNode): Literal {
    const [from, to] = [node.getStart(), node.end];
    const secret = named.has(node) || wrapped.has(node);
    if (ts.isNumericLiteral(node)) return { from, to, value: Number(node.text), secret };
    const closing = ts.isTemplateHead(node) || ts.isTemplateMiddle(node) ? 2 : 1;
    // The ":" and "@" between the parts of a URL are no secret.
    const isJoint = ts.isTemplateLiteralToken(node) && /^[\s:@/=&?;,.-]*$/.test(node.text);
    return { from: from + 1, to: to - closing, value: node.text, secret: secret && !isJoint && node.text !== "" };
  }
  return Object.fromEntries([...found].map(([{ fileName }, literals]) => [fileName, literals.map(describe)]));
}
