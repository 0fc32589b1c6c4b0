import { cleanPath } from "../../model/assets.ts";
import { packageOf } from "../../model/urn.ts";
import { isPacked, mentionsIn } from "./files.ts";
import { linkScope, tokensIn } from "./scope.ts";
import { peekTemplate } from "./template.ts";
import { configType, nameOfType } from "./types.ts";

/** What a program asks of its stack and its folder. */
export interface Requirements {
  readonly config: readonly {
    /** As the program writes it: `size`, or `aws:region`. */
    readonly key: string;
    readonly type?: string | undefined;
    readonly secret: boolean;
    /** It has no default. */
    readonly required: boolean;
    readonly description?: string | undefined;
  }[];
  /** Those whose paths are written out. */
  readonly files: readonly { readonly path: string; readonly folder: boolean }[];
  readonly packages: readonly string[];
}

/** Of a program with errors, it gives what can be read. */
export function requirementsOf(yaml: string | Uint8Array): Requirements {
  const template = peekTemplate(yaml);
  const bodies = [template, ...template.components.values()];
  const promptFor = (key: string) => template.prompts.find((prompt) => prompt.key === key);
  const { declarations } = linkScope(template, {
    projects: template.name ? [template.name] : [],
    isConfig: ({ name }) => name.includes(":") || !!promptFor(name),
  });
  const config = declarations
    .filter((declaration) => declaration.kind === "config")
    .map((declaration) => {
      const { key, secret, computed, description = promptFor(key)?.description } = declaration;
      const type = configType(declaration);
      const required = declaration.default === undefined && !computed;
      return { key, type: type.kind === "any" ? undefined : nameOfType(type), secret: !!secret, required, description };
    });
  const files = new Map(
    bodies.flatMap(mentionsIn).map(({ path, archive }) => [cleanPath(path), archive && !isPacked(path)]),
  );
  const packages = new Set(bodies.flatMap(tokensIn).map(({ token }) => packageOf(token.text)));
  packages.delete("pulumi");
  if (template.components.size > 0) packages.delete(template.name ?? "");
  return { config, files: Array.from(files, ([path, folder]) => ({ path, folder })), packages: [...packages] };
}
