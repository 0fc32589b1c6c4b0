// The types that the language itself names.
import type { TypeShape } from "../../ports/packages.ts";

export const ANY: TypeShape = { kind: "any" };
export const STRING: TypeShape = { kind: "string" };
export const BOOLEAN: TypeShape = { kind: "boolean" };
export const ANY_RESOURCE: TypeShape = { kind: "resource", token: "" };
export const listOf = (element: TypeShape): TypeShape => ({ kind: "array", element });
export const mapOf = (element: TypeShape): TypeShape => ({ kind: "map", element });
