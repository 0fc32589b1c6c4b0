// Errors of the sandbox's own, and where in the project's files any error arose.
import type { ErrorCode } from "../../src/model/errors.ts";
import type { Place } from "../protocol.ts";

/** Where the project's folder is, as its program sees it. */
export const PROJECT = "/project";

export const isProjectFile = (path: string) => path.startsWith(`${PROJECT}/`) && !path.includes("/node_modules/");
/** As the user knows it. */
export const shownPath = (path: string) => path.replace(/^\/project\/|^\/node_modules\//, "");

export const NO_NETWORK = "A program here has no network: give it the data as config or a file, or run it under Node";
const USE_NODE = "Run the program under Node, with `stackstep up` or the gateway";

/** Its message says the way forward. `code` is left free for Node's own, which programs test for. */
export class SandboxError extends Error {
  readonly kind: ErrorCode;
  readonly place: Place | undefined;

  constructor(kind: ErrorCode, message: string, place?: Place) {
    super(message);
    this.kind = kind;
    this.place = place;
  }
}

export const unavailable = (what: string, instead = USE_NODE) =>
  new SandboxError("unsupported", `${what} is not available in a browser. ${instead}`);

/** For the files whose lines moved as they were compiled: where each came from. */
export const sourceLines = new Map<string, readonly number[]>();
export const sourceLine = (path: string, line: number) => sourceLines.get(path)?.[line - 1] ?? line;

/** V8 ends a frame with ` (url:line:column)`, and the others with `@url:line:column`. */
const FRAME = /(?:^\s+at (?:.*? \()?|@)file:\/\/(\/project\/.+):(\d+):\d+\)?$/gm;

/** The project's own lines in a stack trace, innermost first. Compiling does not keep columns. */
export function placesIn(stack: unknown): Place[] {
  return [...String(stack).matchAll(FRAME)]
    .map(([, url = "", line]) => ({ path: decodeURIComponent(url), line: Number(line) }))
    .filter(({ path }) => isProjectFile(path))
    .map(({ path, line }) => ({ file: shownPath(path), line: sourceLine(path, line) }));
}

/** What `placesIn` finds a file by. */
export const urlOf = (path: string) =>
  `file://${path.split("/").map(encodeURIComponent).join("/").replaceAll("%40", "@")}`;
