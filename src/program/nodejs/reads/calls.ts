// What a call of JavaScript's or Pulumi's own functions says of its receiver and arguments.
import { type Graph, ITEM, NAMES, PARSED } from "./graph.ts";

export interface Call {
  readonly name: string;
  /** What is before the dot. */
  readonly receiver: number | undefined;
  readonly receiverName: string | undefined;
  readonly args: readonly number[];
  /** The arguments that are written as text. */
  readonly texts: readonly (string | undefined)[];
  /** The first argument, if it is a function. */
  readonly callback: Callable | undefined;
}

export interface Callable {
  parameter(index: number): number;
  readonly result: number;
}

const words = (text: string) => new Set(text.split(" "));

const OF_TEXT = words(
  "split replace replaceAll match toLowerCase toUpperCase trim trimEnd trimStart startsWith endsWith substring substr charAt padStart padEnd",
);
const OVER_ITEMS = words("map flatMap forEach filter find findLast findIndex some every sort");
const UNWRAPPING = words("output secret unsecret all resolve");

/** Returns the call's result. */
export function followCall(graph: Graph, { name, receiver, receiverName, args, texts, callback }: Call): number {
  const result = graph.add();
  const [first = graph.add(), self = graph.add()] = [args[0], receiver];
  const [text, encoding] = texts;
  const ofChart = () => graph.named(NAMES.result("getResource"));

  if ((name === "apply" || name === "then") && callback) {
    graph.flow(self, callback.parameter(0));
    return graph.flow(callback.result, result);
  }
  if (OVER_ITEMS.has(name) && receiver !== undefined) {
    const item = graph.part(self, ITEM);
    if (callback) graph.flow(item, callback.parameter(0));
    if (name === "map" && callback) graph.put(callback.result, result, ITEM);
    if (name === "filter" || name === "sort") graph.flow(self, result);
    return name === "find" || name === "findLast" ? graph.flow(item, result) : result;
  }
  if (UNWRAPPING.has(name)) graph.flow(first, result);
  else if (OF_TEXT.has(name)) graph.mark(self, "string");
  else if (name === "join" && receiverName !== "path") graph.mark(self, "list");
  else if (name === "reduce" && callback) graph.flow(graph.part(self, ITEM), callback.parameter(1));
  else if (name === "at" || name === "pop" || name === "shift") graph.flow(graph.part(self, ITEM), result);
  else if (name === "slice" || name === "catch") graph.flow(self, result);
  else if (name === "push") graph.put(first, self, ITEM);
  else if (name === "parse" && receiverName === "JSON") graph.flow(graph.part(first, PARSED), result);
  else if (name === "jsonParse") graph.flow(graph.part(first, PARSED), result);
  else if (name === "atob") graph.mark(first, "base64");
  else if (receiverName === "Buffer") graph.mark(first, encoding === "base64" ? "base64" : "string");
  else if (receiverName === "Object" && /^(keys|values|entries)$/.test(name)) graph.mark(first, "object");
  else if (name === "get" && receiverName) graph.flow(graph.named(NAMES.result(receiverName)), result);
  else if (name === "getCustomResource") graph.flow(ofChart(), result);
  else if (name === "getResourceProperty") graph.flow(graph.part(ofChart(), texts.at(-1) ?? "status"), result);
  else if (text && /^require(Secret)?Object$/.test(name)) graph.flow(graph.named(NAMES.config(text)), result);
  else if (text && /^(get|require)Output(Value)?$/.test(name)) graph.flow(graph.named(NAMES.stackOutput(text)), result);

  // It may be one of the program's own, or a package's class or function.
  for (const [index, arg] of args.entries()) graph.flow(arg, graph.named(NAMES.parameter(name, index)));
  return graph.flow(graph.named(NAMES.result(name)), result);
}
