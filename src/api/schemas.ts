export type SchemaSource =
  /** JSON, gzipped or not. A Blob is read in the worker, so a large one does not stall the page. */
  { readonly file: Blob | Uint8Array | string } | { readonly url: string };

export interface PackageSummary {
  readonly name: string;
  readonly version?: string | undefined;
  readonly resources: number;
  readonly functions: number;
  readonly builtIn: boolean;
}
