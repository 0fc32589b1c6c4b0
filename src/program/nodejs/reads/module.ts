// Follows the values of one module. Functions and fields go by their names alone, so it may find too many uses.
import type { AnyNode, Function as FunctionNode, Pattern, Program } from "acorn";
import { cached } from "../../../model/cached.ts";
import { type Callable, followCall } from "./calls.ts";
import { type Graph, ITEM, NAMES } from "./graph.ts";

interface Scope {
  readonly variables: Map<string, number>;
  readonly outer?: Scope;
  /** What its function returns. */
  readonly result: number;
}

/** These options take resources, for which nothing can stand in. */
const TAKE_RESOURCES = ["dependsOn", "parent", "provider", "providers", "deletedWith"];

const isNode = (value: unknown): value is AnyNode => typeof (value as AnyNode | null)?.type === "string";
const isFunction = (node: AnyNode | undefined): node is AnyNode & FunctionNode => /Function/.test(node?.type ?? "");
const textOf = (node: AnyNode | undefined) =>
  node?.type === "Literal" && typeof node.value === "string" ? node.value : undefined;

function keyOf(key: AnyNode, computed: boolean): string {
  if (key.type === "Literal") return String(key.value);
  return !computed && "name" in key ? String(key.name) : ITEM;
}

/** The last name in `a.b.c`. */
function nameOf(node: AnyNode): string | undefined {
  if (node.type === "MemberExpression") return keyOf(node.property, node.computed);
  return node.type === "Identifier" ? node.name : undefined;
}

/** Returns what the module imports. */
export function followModule(graph: Graph, tree: Program): string[] {
  const top: Scope = { variables: new Map(), result: graph.add() };
  const imports: string[] = [];
  /** The variables that are packages. What follows their dot is no value's field. */
  const packages = new Set<string>();
  /** Those that are other modules of the program. */
  const modules = new Set<string>();
  let scope = top;

  function variable(name: string): number {
    let owner = scope;
    while (owner.outer && !owner.variables.has(name)) owner = owner.outer;
    return cached(owner.variables, name, graph.add);
  }

  const field = (name: string) => graph.named(NAMES.field(name));
  const exported = (name: string) => graph.named(NAMES.exported(name));
  const isOfPackage = (node: AnyNode): boolean =>
    node.type === "MemberExpression" ? isOfPackage(node.object) : node.type === "Identifier" && packages.has(node.name);

  function read(from: number, key: string): number {
    const part = graph.part(from, key);
    return key === ITEM ? part : graph.flow(field(key), part);
  }

  function bind(pattern: Pattern, value: number, declares: boolean): void {
    switch (pattern.type) {
      case "Identifier":
        if (declares) cached(scope.variables, pattern.name, graph.add);
        graph.flow(value, variable(pattern.name));
        return;
      case "MemberExpression":
        graph.put(value, follow(pattern.object), keyOf(pattern.property, pattern.computed));
        if (!pattern.computed) graph.flow(value, field(keyOf(pattern.property, false)));
        return;
      case "ArrayPattern":
        for (const [index, item] of pattern.elements.entries())
          if (item) bind(item, item.type === "RestElement" ? value : graph.part(value, String(index)), declares);
        return;
      case "ObjectPattern":
        for (const each of pattern.properties) {
          if (each.type === "RestElement") bind(each, value, declares);
          else bind(each.value, read(value, keyOf(each.key, each.computed)), declares);
        }
        return;
      case "AssignmentPattern":
        bind(pattern.left, graph.flow(follow(pattern.right), graph.flow(value)), declares);
        return;
      case "RestElement":
        bind(pattern.argument, value, declares);
    }
  }

  const named = (name: string): Callable => ({
    parameter: (index) => graph.named(NAMES.parameter(name, index)),
    result: graph.named(NAMES.result(name)),
  });

  function followFunction({ params, body }: FunctionNode, name?: string): Callable {
    const parameters = params.map(graph.add);
    const callable = name
      ? named(name)
      : { parameter: (i: number) => parameters[i] ?? graph.add(), result: graph.add() };
    const outer = scope;
    scope = { variables: new Map(), outer, result: callable.result };
    for (const [index, param] of params.entries()) bind(param, callable.parameter(index), true);
    graph.flow(follow(body), callable.result);
    scope = outer;
    return callable;
  }

  /** A function or a class takes the name that it is given to. */
  function follow(node: AnyNode | null | undefined, name?: string): number {
    if (!node) return graph.add();
    if (node.type === "Identifier") return variable(node.name);
    const value = graph.add();
    if (isFunction(node)) {
      followFunction(node, node.id?.name ?? name);
      return value;
    }
    switch (node.type) {
      case "MemberExpression": {
        const key = keyOf(node.property, node.computed);
        if (isOfPackage(node)) return value;
        if (modules.has(nameOf(node.object) ?? "")) return graph.flow(exported(key), value);
        const from = follow(node.object);
        if (node.computed) follow(node.property);
        return key === "length" ? value : read(from, key);
      }
      case "CallExpression":
      case "NewExpression": {
        const { callee, arguments: given } = node;
        const object = callee.type === "MemberExpression" ? callee.object : undefined;
        const [name = "", texts] = [nameOf(callee), given.map(textOf)];
        if (name === "require" && !object && texts[0]) imports.push(texts[0]);
        if (!name) follow(callee);
        const [receiver, receiverName, first] = [object && follow(object), object && nameOf(object), given[0]];
        const callback = isFunction(first)
          ? followFunction(first)
          : first?.type === "Identifier"
            ? named(first.name)
            : undefined;
        const args = given.map((arg) => (arg === first && isFunction(arg) ? graph.add() : follow(arg)));
        return followCall(graph, { name, receiver, receiverName, args, texts, callback });
      }
      case "ArrayExpression":
        for (const [index, item] of node.elements.entries()) {
          if (item?.type !== "SpreadElement") graph.put(follow(item), value, String(index));
          else graph.put(graph.part(follow(item.argument), ITEM), value, ITEM);
        }
        return value;
      case "ObjectExpression":
        for (const each of node.properties) {
          if (each.type === "SpreadElement") {
            const spread = graph.flow(follow(each.argument));
            graph.mark(spread, "object");
            graph.flow(spread, value);
            continue;
          }
          const key = keyOf(each.key, each.computed);
          const part = follow(each.value, key);
          graph.put(part, value, key);
          if (!TAKE_RESOURCES.includes(key)) continue;
          const option = graph.flow(part);
          graph.mark(option, "resource");
          graph.mark(graph.part(option, ITEM), "resource");
        }
        return value;
      case "TemplateLiteral":
        for (const each of node.expressions) graph.mark(graph.flow(follow(each)), "shown");
        return value;
      case "BinaryExpression":
        for (const side of [follow(node.left), follow(node.right)])
          if (/^[-*/%<>]=?$/.test(node.operator)) graph.mark(side, "number");
        return value;
      case "ConditionalExpression":
        follow(node.test);
        return graph.flow(follow(node.consequent), graph.flow(follow(node.alternate), value));
      case "LogicalExpression":
        if (node.operator === "&&") follow(node.left);
        else graph.flow(follow(node.left), value);
        return graph.flow(follow(node.right), value);
      case "AwaitExpression":
        return follow(node.argument);
      case "ChainExpression":
        return follow(node.expression);
      case "AssignmentExpression":
        bind(node.left, graph.flow(follow(node.right, nameOf(node.left)), value), false);
        return value;
      case "VariableDeclarator":
        bind(node.id, follow(node.init, nameOf(node.id)), true);
        return value;
      case "ForOfStatement": {
        const [target] = node.left.type === "VariableDeclaration" ? node.left.declarations : [{ id: node.left }];
        if (target) bind(target.id, graph.part(follow(node.right), ITEM), true);
        follow(node.body);
        return value;
      }
      case "ReturnStatement":
        graph.flow(follow(node.argument), scope.result);
        return value;
      case "ClassDeclaration":
      case "ClassExpression": {
        const [own = "", base] = [node.id?.name ?? name, node.superClass && nameOf(node.superClass)];
        if (base) graph.flow(named(base).result, named(own).result);
        for (const member of node.body.body) {
          if (member.type === "StaticBlock") continue;
          const key = keyOf(member.key, member.computed);
          const held = follow(member.value, key === "constructor" ? own : key);
          if (member.type === "PropertyDefinition") graph.flow(held, field(key));
        }
        return value;
      }
      case "ImportDeclaration":
        imports.push(String(node.source.value));
        for (const each of node.specifiers) {
          if (!String(node.source.value).startsWith(".")) packages.add(each.local.name);
          else if (each.type === "ImportSpecifier")
            graph.flow(exported(keyOf(each.imported, false)), variable(each.local.name));
          else modules.add(each.local.name);
        }
        return value;
    }
    const source = "source" in node ? textOf(node.source ?? undefined) : undefined;
    if (source) imports.push(source);
    for (const child of Object.values(node).flat()) if (isNode(child)) follow(child);
    return value;
  }

  follow(tree);
  // Any of them may be exported.
  for (const [name, place] of top.variables) graph.flow(place, exported(name));
  return imports;
}
