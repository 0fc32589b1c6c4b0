// Wraps the methods of a provider or a monitor.

type Method = (...args: never[]) => unknown;

/** `target` with some of its methods wrapped. They keep their `this`, so it may be an instance of a class. */
export function intercept<T extends object>(target: T, wrap: (name: keyof T, method: Method) => Method | undefined): T {
  return new Proxy({} as T, {
    get(_, name) {
      const member = target[name as keyof T];
      if (typeof member !== "function") return member;
      const bound: Method = member.bind(target);
      return wrap(name as keyof T, bound) ?? bound;
    },
  });
}
