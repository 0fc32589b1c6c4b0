// What a file of a program is, by its name.

export const PROJECT_FILE = "Pulumi.yaml";

export const isScript = (path: string): boolean => /\.[cm]?[jt]sx?$/.test(path);

/** What TypeScript reads. */
export const isCode = (path: string): boolean => isScript(path) || path.endsWith(".json");

/** Whether a text is a Pulumi program in TypeScript or JavaScript: after its comments it begins as only those do. */
export function isPulumiScript(text: string): boolean {
  const code = text.replace(/^(?:\s|\/\/.*|\/\*[\s\S]*?\*\/)*/, "");
  return (
    /^(?:import|export|const|let|var|["']use strict["'])[\s;{*]/.test(code) && /["']@pulumi\/[\w/-]+["']/.test(code)
  );
}
