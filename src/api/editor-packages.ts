import { cached } from "../model/cached.ts";
import { packageOf } from "../model/urn.ts";
import { own } from "../model/values.ts";
import type { Packages } from "../ports/packages.ts";
import type { Engine } from "./engine.ts";

/**
 * The schemas that an editor needs for a program's text. They stay in the engine, and only the types and functions
 * that the text names are fetched, so a page never parses a whole schema.
 */
export function editorPackages(engine: Pick<Engine, "getSchema">, text: string): Packages {
  const words = new Set(text.match(/[\w./:-]+/g)?.map((word) => word.replace(/^fn::|:+$/g, "")));
  const tokens = [...words].filter((word) => word.includes(":"));
  const fetched = new Map<string, ReturnType<Packages["schema"]>>();

  async function fetchSchema(name: string): ReturnType<Packages["schema"]> {
    const wanted = tokens.filter((token) => packageOf(token) === name);
    const excerpt = await engine.getSchema(name, wanted);
    return (
      excerpt && {
        name: excerpt.name,
        version: excerpt.version,
        advisory: excerpt.advisory,
        resourceTokens: () => excerpt.resourceTokens,
        functionTokens: () => excerpt.functionTokens,
        resource: (token) => own(excerpt.resources, token),
        function: (token) => own(excerpt.functions, token),
        objectType: (token) => own(excerpt.objectTypes, token),
      }
    );
  }

  return { schema: (name) => cached(fetched, name, () => fetchSchema(name)) };
}
