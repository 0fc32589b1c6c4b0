import type { MemberShape, PropertyShapes } from "../ports/packages.ts";
import type { StackRef } from "./stack.ts";

export type SchemaSource =
  /** JSON, gzipped or not. A Blob is read in the worker, so a large one does not stall the page. */
  | { readonly file: Blob | Uint8Array | string }
  /** Must lie under one of the engine's `schemaOrigins`. */
  | { readonly url: string }
  /** Asks the package's provider, through the connection of a real stack. */
  | { readonly package: string; readonly version?: string | undefined; readonly from: StackRef };

export interface PackageSummary {
  readonly name: string;
  readonly version?: string | undefined;
  readonly resources: number;
  readonly functions: number;
  readonly builtIn: boolean;
}

/** As much of a schema as an editor needs for one program, as plain data. */
export interface SchemaExcerpt {
  readonly name: string;
  readonly version?: string | undefined;
  /** It is from the simulation's catalogue, and what it finds wrong is a warning. */
  readonly advisory?: boolean | undefined;
  /** Every token of the package. */
  readonly resourceTokens: readonly string[];
  readonly functionTokens: readonly string[];
  /** By the token as it was asked for, and by the full token. */
  readonly resources: Readonly<Record<string, MemberShape>>;
  readonly functions: Readonly<Record<string, MemberShape>>;
  /** The object types that those use, at any depth. */
  readonly objectTypes: Readonly<Record<string, PropertyShapes>>;
}
