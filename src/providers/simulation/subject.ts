// Looks up what a call is about in its package's schema.
import type { MemberShape, PackageSchema } from "../../ports/packages.ts";
import type { FunctionShape } from "../schema/shapes.ts";

/** A resource type or a function, with what its package's schema says of it, if anything. */
export interface Subject {
  readonly token: string;
  readonly schema: PackageSchema | undefined;
  readonly shape: MemberShape | undefined;
}

export function resourceSubject(schema: PackageSchema | undefined, token: string): Subject {
  const shape = schema?.resource(token);
  return { token: shape?.token ?? token, schema, shape };
}

export function functionSubject(schema: PackageSchema | undefined, token: string): Subject {
  const shape: FunctionShape | undefined = schema?.function(token);
  // On the wire a bare value is the one field of an object, whatever its name.
  const bare = shape?.returns && { ...shape, outputs: { result: { type: shape.returns, required: true } } };
  return { token: shape?.token ?? token, schema, shape: bare ?? shape };
}
