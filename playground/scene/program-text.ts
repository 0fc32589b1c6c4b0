// Quick looks at a program's text for hints and suggestions. They cost no parse, so typing never waits for them.

const PROJECT = /^(?:name:[ \t]*["']?|\s*\{\s*"name"\s*:\s*")([\w.-]+)["']?[ \t,]*(?:#.*)?\r?$/m;
const TOKEN = /(?:\b(?:type|function)"?:\s*["']?|fn::)(?:pulumi:providers:([a-z][\w-]*)|([a-z][\w-]*):[\w./-])/g;

export const projectIn = (yaml: string): string | undefined => PROJECT.exec(yaml)?.[1];

/** The packages whose providers a program needs. */
export function packagesIn(yaml: string): string[] {
  const names = new Set([...yaml.matchAll(TOKEN)].map(([, provided, used]) => (provided ?? used) as string));
  names.delete("pulumi");
  names.delete(projectIn(yaml) ?? "");
  return [...names];
}
