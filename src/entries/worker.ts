// `stackstep/worker`: for a host that runs the engine in a worker of its own.
export { type ServeOptions, serveEngine } from "../../worker/serve.ts";
