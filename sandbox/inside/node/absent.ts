// Stands for a module that cannot work here. Importing it is harmless, as libraries import much that they never use.
import { unavailable } from "../problems.ts";

/** Asked of any object by `await`, by interop helpers and by `inspect`. */
const PROBES = ["then", "__esModule", "default", "toJSON", "inspect"];

/** `present` is what does work. Any other member can be read and extended, and fails when it is called. */
export function absent<T extends object>(name: string, present = {} as T, instead?: string): T {
  const member = (path: string): unknown => {
    function fail(): never {
      throw unavailable(`\`${path}\``, instead);
    }
    return new Proxy(fail, {
      get: (_, key) => (key in fail || isProbe(key) ? Reflect.get(fail, key) : member(`${path}.${String(key)}`)),
    });
  };
  // The rest is inherited, since a bundler's interop helper copies a module's own members and keeps its prototype.
  const rest = new Proxy(Object.prototype, {
    get(plain, key) {
      // As an ES module it is used as it is.
      if (key === "__esModule") return true;
      if (key === "default") return module;
      return key in plain || isProbe(key) ? Reflect.get(plain, key) : member(`${name}.${String(key)}`);
    },
  });
  const module: T = Object.assign(Object.create(rest), present);
  return module;
}

const isProbe = (key: string | symbol) => typeof key === "symbol" || PROBES.includes(key);
