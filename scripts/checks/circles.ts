// Finds files that import each other, directly or through others.
import { posix } from "node:path";

/** The generated code names its neighbours by `.js`. */
const fileOf = (from: string, specifier: string) => posix.join(posix.dirname(from), specifier).replace(/\.js$/, ".ts");

/**
 * `imports` holds each file's specifiers. Gives a path back to its start for each import that closes a circle. With those
 * imports gone, no circle is left.
 */
export function circlesIn(imports: ReadonlyMap<string, readonly string[]>): string[][] {
  const circles: string[][] = [];
  const finished = new Set<string>();
  const path: string[] = [];
  function visit(file: string): void {
    if (finished.has(file)) return;
    if (path.includes(file)) {
      circles.push([...path.slice(path.indexOf(file)), file]);
      return;
    }
    path.push(file);
    for (const specifier of new Set(imports.get(file))) {
      if (specifier.startsWith(".")) visit(fileOf(file, specifier));
    }
    path.pop();
    finished.add(file);
  }
  for (const file of imports.keys()) visit(file);
  return circles;
}
