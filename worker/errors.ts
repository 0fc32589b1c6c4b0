// Structured cloning keeps an error's message and little else, so errors cross as their fields.
import { RunError } from "../src/api/run-error.ts";
import { StackstepError } from "../src/model/errors.ts";
import { InitFailedError } from "../src/ports/provider.ts";

/** Subclasses come before their bases. An error crosses with its index here. */
const CLASSES = [RunError, InitFailedError, StackstepError, TypeError, RangeError, SyntaxError, ReferenceError, Error];

export function fieldsOf(error: Error): Record<string, unknown> {
  // A host's own error may hold anything, such as the HTTP client that threw it.
  const own = Object.entries(error).filter(([, value]) => error instanceof StackstepError || Object(value) !== value);
  return {
    ...Object.fromEntries(own),
    ...("cause" in error && { cause: error.cause }),
    name: error.name,
    message: error.message,
    stack: error.stack,
    class: CLASSES.findIndex((type) => error instanceof type),
  };
}

export function errorFrom({ class: index, message, cause, ...fields }: Record<string, unknown>): Error {
  const type = CLASSES[index as number] ?? Error;
  const error: Error = Reflect.construct(Error, [message, cause === undefined ? undefined : { cause }], type);
  return Object.assign(error, fields);
}
