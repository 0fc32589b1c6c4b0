// `stackstep`: the page's client.
export { type OpenOptions, openEngine } from "../../worker/client.ts";
export { workerProgram } from "../../worker/worker-program.ts";
export * from "./common.ts";
