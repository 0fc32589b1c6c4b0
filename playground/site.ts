// What the site that serves the playground offers to TypeScript programs.

/** The folder of the sandbox, the SDKs and their declarations. */
export const sandboxUrl = (): string => new URL("sandbox/", document.baseURI).href;

/** The npm registry that index.html allows, if any. */
export function registryUrl(): URL | undefined {
  const { content } = document.querySelector<HTMLMetaElement>('meta[name="npm-registry"]') ?? {};
  return content ? new URL(content, document.baseURI) : undefined;
}
