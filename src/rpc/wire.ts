// What every speaker of pulumirpc here shares: its limits, and property values as Structs.
import type { DescMessage, DescMethodUnary, JsonObject, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { isUrn, nameOf, typeOf } from "../model/urn.ts";
import { isResourceReference, MAX_DEPTH, mapChildren, type Properties, UNKNOWN, type Value } from "../model/values.ts";

export const MAX_MESSAGE_BYTES = 128 * 1024 * 1024;

/** One level of a value is up to three levels of messages: a Struct, its entry and a Value. */
export const binaryOptions = { recursionLimit: 3 * MAX_DEPTH + 10, readUnknownFields: false };

export interface CallTraits {
  /** It may change an object, so it is never repeated, and a lost answer leaves its outcome unknown. */
  readonly changing?: boolean;
  /** The resource's own time limit in seconds, or 0. */
  readonly timeout?: number;
}

/** Makes one call. It rejects with a `ConnectError` if the other side said no, and else with a `StackstepError`. */
export type Send = <I extends DescMessage, O extends DescMessage>(
  method: DescMethodUnary<I, O>,
  request: MessageInitShape<I>,
  traits?: CallTraits,
) => Promise<MessageShape<O>>;

/** Plugins written in Go have a marker for an unknown of each type: bool, number, array, asset, archive and object. */
const TYPED_UNKNOWNS = new Set([
  "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
  "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
  "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
  "030794c1-ac77-496b-92df-f27374a8bd58",
  "e48ece36-62e2-4504-bad9-02848725956a",
  "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
]);

export function fromWire(value: Value): Value {
  if (typeof value === "string") return value.length === UNKNOWN.length && TYPED_UNKNOWNS.has(value) ? UNKNOWN : value;
  if (!isResourceReference(value)) return mapChildren(value, fromWire);
  const { name: _name, type: _type, ...reference } = value as Properties;
  return mapChildren(reference, fromWire);
}

/** On the wire, and nowhere else, a reference also spells out the name and type in its URN. */
function toWire(value: Value): Value {
  if (!isResourceReference(value) || !isUrn(String(value.urn))) return mapChildren(value, toWire);
  return { ...value, name: nameOf(value.urn), type: typeOf(value.urn) };
}

export const fromStruct = (struct: JsonObject | undefined): Properties => fromWire(struct ?? {}) as Properties;
export const toStruct = (properties: Properties | undefined): JsonObject => toWire(properties ?? {}) as JsonObject;

/** The order is that of the enums on the wire. */
export const WIRE_CHANGES = ["unknown", "none", "some"] as const;
