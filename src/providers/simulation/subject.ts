// Looks up what a call is about in its package's schema.
import type { Properties } from "../../model/values.ts";
import type { MemberShape, PackageSchema } from "../../ports/packages.ts";
import type { FunctionShape } from "../schema/shapes.ts";

/** A resource type or a function, with what its package's schema says of it, if anything. */
export interface Subject {
  readonly token: string;
  readonly schema: PackageSchema | undefined;
  readonly shape: MemberShape | undefined;
  /** The region, project and so on of its provider, where an object is made unless it names another. */
  readonly place?: Properties;
}

/** What the catalogue lacks is as if its package had no schema, and it leaves a token as it is spelled. */
function subject(schema: PackageSchema | undefined, token: string, shape: MemberShape | undefined): Subject {
  return schema?.advisory ? { token, schema: shape && schema, shape } : { token: shape?.token ?? token, schema, shape };
}

export async function resourceSubject(schema: PackageSchema | undefined, token: string): Promise<Subject> {
  await schema?.load?.(token);
  return subject(schema, token, schema?.resource(token));
}

export async function functionSubject(schema: PackageSchema | undefined, token: string): Promise<Subject> {
  await schema?.load?.(token);
  const shape: FunctionShape | undefined = schema?.function(token);
  // On the wire a bare value is the one field of an object, whatever its name.
  const bare = shape?.returns && { ...shape, outputs: { result: { type: shape.returns, required: true } } };
  return subject(schema, token, bare ?? shape);
}

/** Only a schema that the user gave refuses inputs, converts them and adds to them. */
export const heldTo = ({ schema, shape }: Subject) =>
  schema && shape && !schema.advisory ? { schema, shape } : undefined;
