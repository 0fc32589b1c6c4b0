// Reads a provider's error status.
import { Code, ConnectError } from "@connectrpc/connect";
import { StackstepError } from "../../model/errors.ts";
import { InitFailedError } from "../../ports/provider.ts";
import {
  ConfigureErrorMissingKeysSchema,
  ErrorResourceInitFailedSchema,
  InputPropertiesErrorSchema,
} from "../gen/pulumirpc/provider_pb.ts";
import { fromStruct } from "../wire.ts";

/** Turns a provider's error status, with its details, into the error that the provider port promises. */
export function fromStatus(error: unknown): unknown {
  if (!(error instanceof ConnectError)) return error;
  const message = error.rawMessage || `the provider answered ${Code[error.code]}`;

  const [unhealthy] = error.findDetails(ErrorResourceInitFailedSchema);
  if (unhealthy) {
    const { id, properties, inputs, reasons } = unhealthy;
    const object = { id, outputs: fromStruct(properties), inputs: inputs && fromStruct(inputs) };
    return new InitFailedError(object, reasons.length > 0 ? reasons : [message]);
  }

  const missing = error.findDetails(ConfigureErrorMissingKeysSchema).flatMap((detail) => detail.missingKeys);
  if (missing.length > 0) {
    const keys = missing.map(({ name, description }) => (description ? `${name} (${description})` : name));
    return new StackstepError("missing-config", `The provider needs config that is not set: ${keys.join(", ")}`);
  }

  const refused = error.findDetails(InputPropertiesErrorSchema).flatMap((detail) => detail.errors);
  if (refused.length > 0) {
    const reasons = refused.map(({ propertyPath, reason }) => `${propertyPath}: ${reason}`);
    return new StackstepError("check-failed", [error.rawMessage, ...reasons].filter(Boolean).join("\n"));
  }

  if (error.code === Code.Unimplemented) return new StackstepError("unimplemented", message);
  return new StackstepError(error.code === Code.DataLoss ? "outcome-unknown" : "provider-failed", message);
}
