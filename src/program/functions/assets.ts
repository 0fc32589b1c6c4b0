import { ARCHIVE, type Archive, ASSET, type Asset, SIGNATURE } from "../../model/values.ts";

/** The contents of a file. A path is opened by the provider, on its own machine. */
export const asset = (
  source: { readonly text: string } | { readonly path: string } | { readonly uri: string },
): Asset => ({
  ...source,
  [SIGNATURE]: ASSET,
});

/** A folder of assets and archives by name, or a packed one. */
export const archive = (
  source:
    | { readonly assets: Readonly<Record<string, Asset | Archive>> }
    | { readonly path: string }
    | { readonly uri: string },
): Archive => ({ ...source, [SIGNATURE]: ARCHIVE });
