// Lets the page name a program that runs inside a host's own worker.
import { StackstepError } from "../src/model/errors.ts";
import type { Program } from "../src/ports/program.ts";

/** Stands on the page for one of the `programs` that a worker of your own gave to `serveEngine`. */
export function workerProgram(name: string): Program {
  const program = async () => {
    throw new StackstepError("invalid-argument", `The program "${name}" runs only in the worker that serves it`);
  };
  return Object.assign(program, { nameInWorker: name });
}
