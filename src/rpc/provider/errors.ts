// Reads a provider's error status.
import { create, type DescMessage, fromBinary, type JsonObject, type MessageShape } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import { messageOf, StackstepError } from "../../model/errors.ts";
import { InitFailedError } from "../../ports/provider.ts";
import {
  ConfigureErrorMissingKeysSchema,
  ErrorResourceInitFailedSchema,
  InputPropertiesErrorSchema,
} from "../gen/pulumirpc/provider_pb.ts";
import { binaryOptions, fromStruct } from "../wire.ts";

/** What every answer about an object holds. */
export const fromAnswer = (answer: { properties?: JsonObject | undefined; refreshBeforeUpdate: boolean }) => ({
  outputs: fromStruct(answer.properties),
  ...(answer.refreshBeforeUpdate && { refreshBeforeUpdate: true }),
});

/** gRPC's libraries and proxies speak these on a provider's behalf, so they do not say what the provider did. */
export const INCONCLUSIVE = [Code.Unavailable, Code.DeadlineExceeded, Code.Canceled];

/** A server says Internal of an answer that it cannot encode, and ResourceExhausted of one too large to send. */
const hidesOutcome = ({ code, rawMessage }: ConnectError): boolean =>
  INCONCLUSIVE.includes(code) ||
  code === Code.Internal ||
  (code === Code.ResourceExhausted && /send|writeMaxBytes|too large/i.test(rawMessage));

/** Connect's own `findDetails` passes over a detail that it cannot decode, as it cannot a deep one. */
const detailsOf = <T extends DescMessage>({ details }: ConnectError, schema: T): MessageShape<T>[] =>
  details.flatMap((detail) => {
    if ("desc" in detail) return detail.desc === schema ? [create(schema, detail.value as MessageShape<T>)] : [];
    return detail.type === schema.typeName ? [fromBinary(schema, detail.value, binaryOptions)] : [];
  });

/** Turns a provider's error status, with its details, into the error that the provider port promises. */
export function fromStatus(error: unknown, changing = false): unknown {
  if (!(error instanceof ConnectError)) return error;
  const message = error.rawMessage || `the provider answered ${Code[error.code]}`;
  try {
    const detailed = fromDetails(error, message);
    if (detailed) return detailed;
  } catch (cause) {
    const text = `${message} (the error's details cannot be decoded: ${messageOf(cause)})`;
    return new StackstepError(changing ? "outcome-unknown" : "provider-failed", text);
  }
  if (error.code === Code.Unimplemented) return new StackstepError("unimplemented", message);
  const unknown = error.code === Code.DataLoss || (changing && hidesOutcome(error));
  return new StackstepError(unknown ? "outcome-unknown" : "provider-failed", message);
}

function fromDetails(error: ConnectError, message: string): StackstepError | undefined {
  const [unhealthy] = detailsOf(error, ErrorResourceInitFailedSchema);
  if (unhealthy) {
    const { id, inputs, reasons } = unhealthy;
    const object = { id, ...fromAnswer(unhealthy), inputs: inputs && fromStruct(inputs) };
    return new InitFailedError(object, reasons.length > 0 ? reasons : [message]);
  }

  const missing = detailsOf(error, ConfigureErrorMissingKeysSchema).flatMap((detail) => detail.missingKeys);
  if (missing.length > 0) {
    const keys = missing.map(({ name, description }) => (description ? `${name} (${description})` : name));
    return new StackstepError("missing-config", `The provider needs config that is not set: ${keys.join(", ")}`);
  }

  const refused = detailsOf(error, InputPropertiesErrorSchema).flatMap((detail) => detail.errors);
  if (refused.length > 0) {
    const reasons = refused.map(({ propertyPath, reason }) => `${propertyPath}: ${reason}`);
    return new StackstepError("check-failed", [error.rawMessage, ...reasons].filter(Boolean).join("\n"));
  }
  return undefined;
}
