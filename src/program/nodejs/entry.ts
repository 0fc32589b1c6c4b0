// Where a package.json says that a program starts.

/** As Pulumi's SDK reads it when the project's `main` is a folder: `exports` hides `main`. */
export function entryNamedBy(manifest: unknown): string | undefined {
  const { exports, main } = Object(manifest);
  const root = typeof exports === "object" ? exports?.["."] : (exports ?? main);
  const named = typeof root === "object" ? root?.default || root?.require || root?.import : root;
  return typeof named === "string" && named ? named : undefined;
}
