// What programs and editors may know of packages: their schemas and, under simulation, stand-in values.
import type { PluginSpec } from "../model/goal.ts";
import type { PropertyPath } from "../model/paths.ts";
import type { Value } from "../model/values.ts";

export type TypeShape =
  | { readonly kind: "string" | "number" | "integer" | "boolean" | "asset" | "archive" | "any" }
  | { readonly kind: "array" | "map"; readonly element: TypeShape }
  /** Look `token` up with `PackageSchema.objectType`. */
  | { readonly kind: "object"; readonly token: string }
  | { readonly kind: "resource"; readonly token: string }
  | { readonly kind: "enum"; readonly values: readonly (string | number | boolean)[] }
  | { readonly kind: "union"; readonly options: readonly TypeShape[] };

export interface PropertyShape {
  readonly type: TypeShape;
  readonly description?: string | undefined;
  readonly required?: boolean | undefined;
  readonly default?: Value | undefined;
  readonly const?: Value | undefined;
  readonly secret?: boolean | undefined;
  /** The provider replaces the resource when this changes (`willReplaceOnChanges`). */
  readonly replaces?: boolean | undefined;
  /** SDKs add this to the resource's `replaceOnChanges` option. */
  readonly replaceOnChanges?: boolean | undefined;
}

export type PropertyShapes = Readonly<Record<string, PropertyShape>>;

/** A resource type or a function. */
export interface MemberShape {
  /** The full token, such as `aws:s3/bucket:Bucket`. */
  readonly token: string;
  readonly description?: string | undefined;
  readonly inputs: PropertyShapes;
  readonly outputs: PropertyShapes;
  readonly component?: boolean | undefined;
  /** Former type tokens. */
  readonly aliases?: readonly string[] | undefined;
}

export interface PackageSchema {
  readonly name: string;
  readonly version?: string | undefined;
  /** It is the simulation's own, and may be of another version than the program's. What it finds wrong is a warning. */
  readonly advisory?: boolean | undefined;
  /** It describes a Terraform provider, whose tokens are not those of Pulumi's package of that name. */
  readonly terraform?: boolean | undefined;
  /** If present, a resource or function is found only once this has resolved for its token. */
  load?(token: string): Promise<void>;
  resourceTokens(): readonly string[];
  functionTokens(): readonly string[];
  /** Takes a short or a long token, or `pulumi:providers:<name>`. */
  resource(token: string): MemberShape | undefined;
  function(token: string): MemberShape | undefined;
  objectType(token: string): PropertyShapes | undefined;
}

export interface Packages {
  /** `undefined` if the package has no schema. `base` is given for a package that a plugin serves once it has parameters. */
  schema(name: string, version?: string, base?: PluginSpec): Promise<PackageSchema | undefined>;
  /**
   * Present only under simulation: a plausible value for an output or invoke result that a program reads and the
   * provider did not give. The same arguments give the same value. `owner` is the object's ID, or a digest of the
   * invoke's arguments; `shape` is how the program uses the value.
   */
  standIn?(token: string, owner: string, path: PropertyPath, shape: "string" | "number" | "list" | "object"): Value;
  /** Present only under simulation: whether the stack has an object whose URN spells its type in this way. */
  isDeployedAs?(type: string): boolean;
}
