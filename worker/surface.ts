/**
 * An object as the other side can use it: its methods, inherited ones too, and its primitive fields. Whatever else it
 * holds, such as an HTTP client, stays behind.
 */
export function surfaceOf<T extends object>(object: T): T {
  const surface: Record<string, unknown> = {};
  for (let level = object; level && level !== Object.prototype; level = Object.getPrototypeOf(level)) {
    for (const key of Object.getOwnPropertyNames(level)) {
      const value: unknown = object[key as keyof T];
      if (key === "constructor" || typeof value === "object") continue;
      surface[key] = typeof value === "function" ? value.bind(object) : value;
    }
  }
  return surface as T;
}
