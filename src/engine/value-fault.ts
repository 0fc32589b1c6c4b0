// Says why a value cannot be stored as JSON, if it cannot. The walk is bounded, so a cycle is caught as well.
import { formatPath } from "../model/paths.ts";
import { MAX_DEPTH, SECRET, SIGNATURE } from "../model/values.ts";

export function valueFault(root: unknown): string | undefined {
  const path: (string | number)[] = [];
  const visit = (value: unknown, depth: number): string | undefined => {
    if (typeof value === "string" || typeof value === "boolean" || value === null) return undefined;
    if (typeof value === "number") return Number.isFinite(value) ? undefined : "is not a finite number";
    if (typeof value !== "object")
      return `is ${value === undefined ? "undefined" : `a ${typeof value}`}, which is not a property value`;
    if (depth > MAX_DEPTH) return `is nested more than ${MAX_DEPTH} levels deep`;
    const fields = value as Record<string, unknown>;
    for (const key in fields) {
      const fault = visit(fields[key], depth + 1);
      if (!fault) continue;
      // The keys within a secret are secret too.
      if (fields[SIGNATURE] === SECRET) path.length = 0;
      else path.unshift(Array.isArray(value) ? Number(key) : key);
      return fault;
    }
    return undefined;
  };
  const fault = visit(root, 0);
  return fault && `${formatPath(path.slice(0, 8)) || "the value"} ${fault}`;
}
