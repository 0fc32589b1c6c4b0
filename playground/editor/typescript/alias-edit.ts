// Adds an alias to the options of a `new Resource(...)`.
import type { Alias, SourceRange } from "stackstep";
import type TS from "typescript-service";

/** `undefined` if no resource is made on the range's line, or if its arguments cannot be added to. */
export function aliasEdit(ts: typeof TS, text: string, { file = "", start }: SourceRange, alias: Alias) {
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);
  const made: TS.NewExpression[] = [];
  const placeOf = (node: TS.Node) => source.getLineAndCharacterOfPosition(node.getStart());
  const search = (node: TS.Node): void => {
    if (ts.isNewExpression(node) && placeOf(node).line === start.line - 1) made.push(node);
    node.forEachChild(search);
  };
  search(source);
  const call = made.find((node) => placeOf(node).character === start.column - 1) ?? made[0];
  const [name, args, options] = call?.arguments ?? [];
  if (!name || call?.arguments?.some(ts.isSpreadElement)) return undefined;

  const { urn, noParent, ...parts } = alias;
  const fields = Object.entries(parts).flatMap(([key, value]) => (value ? `${key}: ${JSON.stringify(value)}` : []));
  const written = urn
    ? JSON.stringify(urn)
    : `{ ${[...fields, ...(noParent ? ["parent: undefined"] : [])].join(", ")} }`;
  const option = `aliases: [${written}]`;
  const at = (offset: number, insert: string) => ({ from: offset, to: offset, insert });
  if (!options) return at((args ?? name).end, `${args ? "" : ", {}"}, { ${option} }`);
  if (!ts.isObjectLiteralExpression(options))
    return { from: options.getStart(), to: options.end, insert: `{ ...${options.getText()}, ${option} }` };
  const present = options.properties.find((property) => property.name?.getText() === "aliases");
  if (present) {
    const list = ts.isPropertyAssignment(present) && present.initializer;
    return list && ts.isArrayLiteralExpression(list) ? at(list.getStart() + 1, `${written}, `) : undefined;
  }
  const last = options.properties.at(-1);
  return last ? at(last.end, `, ${option}`) : at(options.getStart() + 1, ` ${option} `);
}
