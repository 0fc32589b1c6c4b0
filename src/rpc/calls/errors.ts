// An error as plain data, and back, for every boundary. Neither cloning nor JSON keeps an error's class or fields.
import { RunError } from "../../api/run-error.ts";
import { StackstepError } from "../../model/errors.ts";
import { InitFailedError } from "../../ports/provider.ts";

export type ErrorData = Readonly<Record<string, unknown>>;

/** `Error` is last, as the base of the others. */
const STANDARD_CLASSES = [TypeError, RangeError, SyntaxError, ReferenceError, Error];

export function encodeError(error: Error): ErrorData {
  const isOurs = error instanceof StackstepError;
  // A host's own error may hold anything, such as the HTTP client that threw it.
  const fields = Object.entries(error).filter(([, value]) => isOurs || Object(value) !== value);
  return {
    ...Object.fromEntries(fields),
    ...("cause" in error && { cause: error.cause }),
    name: error.name,
    message: error.message,
    stack: error.stack,
    standardClass: isOurs ? undefined : STANDARD_CLASSES.find((type) => error instanceof type)?.name,
  };
}

/** Our own classes are told apart by their fields. */
export function decodeError({ standardClass, message, cause, ...fields }: ErrorData): Error {
  const ourClass = fields.result ? RunError : fields.object ? InitFailedError : StackstepError;
  const type = STANDARD_CLASSES.find(({ name }) => name === standardClass) ?? ourClass;
  const error: Error = Reflect.construct(Error, [message, cause === undefined ? undefined : { cause }], type);
  return Object.assign(error, { name: "StackstepError" }, fields);
}
