// What a user is told of a program's failure.
import { inspect } from "node-inspect-extracted";
import { StackstepError } from "../../../src/model/errors.ts";
import type { Place, Problem } from "../../protocol.ts";
import { originOf } from "../modules/probes.ts";
import { placesIn, SandboxError } from "../problems.ts";

const MAX_FRAMES = 8;

/** The message ends with the project's own lines, as a stack trace would. */
export function problemAt(code: Problem["code"], message: string, places: readonly Place[]): Problem {
  const trace = [...new Set(places.map(({ file, line }) => `\n    at ${file}:${line}`))].slice(0, MAX_FRAMES);
  return { severity: "error", code, message: message + trace.join(""), place: places[0] };
}

export function describe(error: unknown, how: "thrown" | "rejected" = "thrown"): Problem {
  const places = placesIn((originOf(error) ?? Object(error)).stack);
  if (error instanceof SandboxError)
    return problemAt(error.kind, error.message, error.place ? [error.place, ...places] : places);
  if (error instanceof StackstepError) return problemAt(error.code, error.message, places);
  const said =
    error instanceof Error
      ? error.name === "Error"
        ? error.message
        : `${error.name}: ${error.message}`
      : inspect(error);
  if (/^Missing required configuration variable/.test(said)) {
    return problemAt("missing-config", `${said.split("\n")[0]}. Set it in the stack's config`, places);
  }
  const isSdks = Object(error).__pulumiRunError || Object(error).__pulumResourceError || said.startsWith("failed to ");
  if (isSdks) return problemAt("program-failed", said, places);
  const way =
    how === "rejected"
      ? "A promise was rejected with this. Mend its cause, or catch it"
      : "Nothing caught this. Mend its cause, or catch it";
  return problemAt("program-failed", `${said}\n${way}`, places);
}
