// What a run leaves for the preview after an edit, which can then run only a part of the program.
import type { PackageSchema } from "../../ports/packages.ts";
import { type Expression, walk } from "./expressions.ts";
import type { Frame } from "./frame.ts";
import { expressionsOf, type ResourceDeclaration } from "./resource-declarations.ts";
import type { Usage } from "./usage.ts";

export interface Traced {
  readonly urn: string | undefined;
  /** The names of the declarations that it refers to. */
  readonly needs: readonly string[];
  /** What a reference to it reads. */
  readonly value: unknown;
  readonly usage: Usage | undefined;
  /** A resource that depends on nothing but its text and its needs, and has no bearing on any that does not need it. */
  readonly selfContained: boolean;
}

export interface Trace {
  readonly declarations: ReadonlyMap<string, Traced>;
  readonly outputsNeed: readonly string[];
  readonly spent: number;
}

/** What a program is read against, beyond its text and its config. */
export interface Surroundings {
  /** Its plugins, the texts of its other files, and its folder. */
  readonly declared: unknown;
  readonly schemas: readonly (PackageSchema | undefined)[];
}

/** The rest of the program, for a run of a part of it. */
export interface Omitted {
  readonly resources: ReadonlySet<string>;
  /** Of the whole program. Made-up values take their shape from all of their users, and limits count all values. */
  readonly whole: Trace;
}

/** For previews that follow each other. */
export interface Tracing {
  readonly omitted: Omitted | undefined;
  onSurroundings(surroundings: Surroundings): void;
  /** Only if the program runs to its end. */
  onTrace(trace: Trace): void;
}

const PURE = /^fn::(join|split|select|toJSON|toBase64|fromBase64|sha1|length|singleOrNone)$/;

function isSelfContained(resource: ResourceDeclaration): boolean {
  const { version, pluginDownloadURL, aliases, import: id, ignoreChanges, replacementTrigger } = resource.options;
  // The last two may hold a secret that no step shows, and that is hidden in other resources all the same.
  let pure = !(version || pluginDownloadURL || aliases || id || ignoreChanges || replacementTrigger);
  const visit = (part: Expression) => {
    if (part.kind === "invoke" || (part.kind === "call" && !PURE.test(part.name))) pure = false;
  };
  for (const expression of expressionsOf(resource)) walk(expression, visit);
  return pure;
}

/** Of a frame whose program has run to its end. */
export function traceOf({ run, scope, values }: Frame): Trace {
  const declarations = new Map<string, Traced>();
  for (const declaration of scope.declarations) {
    const value = values.get(declaration)?.value;
    const isResource = declaration.kind === "resource";
    const urn = isResource ? (value as { urn: string }).urn : undefined;
    declarations.set(declaration.name, {
      urn,
      needs: (scope.needs.get(declaration) ?? []).map(({ name }) => name),
      value: urn ? run.resources.get(urn) : value,
      usage: run.usages.get(declaration),
      selfContained: isResource && isSelfContained(declaration),
    });
  }
  const outputsNeed: string[] = [];
  for (const { value } of scope.body.outputs)
    walk(value, (part) => part.kind === "reference" && outputsNeed.push(part.name));
  return { declarations, outputsNeed, spent: run.spent };
}
