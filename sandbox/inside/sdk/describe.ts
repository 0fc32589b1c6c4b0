// What a user is told of a program's failure.
import { inspect } from "node-inspect-extracted";
import { StackstepError } from "../../../src/model/errors.ts";
import type { Place, Problem } from "../../protocol.ts";
import { originOf } from "../modules/probes.ts";
import { placesIn, SandboxError, unavailable } from "../problems.ts";
import { withoutSecrets } from "./secrets.ts";

const MAX_FRAMES = 8;
/** V8 quotes a few characters of the text, and nothing could tell that they are part of a secret. */
const QUOTED_JSON = /^(SyntaxError: Unexpected token) .*"(\.\.\.)? is not valid JSON$/s;
/** What the library of Node's modules says, and the browser, of what the sandbox lacks. */
const LACKING = /^\[unenv\] (\S+) is not implemented|^ReferenceError: (WebAssembly|WebSocket) is not defined/;

/** The message ends with the project's own lines, as a stack trace would. */
export function problemAt(code: Problem["code"], message: string, places: readonly Place[]): Problem {
  const trace = [...new Set(places.map(({ file, line }) => `\n    at ${file}:${line}`))].slice(0, MAX_FRAMES);
  return { severity: "error", code, message: withoutSecrets(message) + trace.join(""), place: places[0] };
}

function textOf(error: unknown): string {
  if (!(error instanceof Error)) return inspect(error);
  const message = typeof error.message === "string" ? error.message : inspect(error.message);
  return error.name === "Error" ? message : `${error.name}: ${message}`;
}

export function describe(error: unknown, how: "thrown" | "rejected" = "thrown"): Problem {
  const own = placesIn(Object(error).stack);
  const places = own.length > 0 ? own : placesIn(originOf(error)?.stack);
  if (error instanceof SandboxError)
    return problemAt(error.kind, error.message, error.place ? [error.place, ...places] : places);
  if (error instanceof StackstepError) return problemAt(error.code, error.message, places);
  const said = textOf(error).replace(QUOTED_JSON, "$1: the text is not valid JSON");
  const lacking = LACKING.exec(said);
  if (lacking) return problemAt("unsupported", unavailable(`\`${lacking[1] ?? lacking[2]}\``).message, places);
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
