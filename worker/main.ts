// The package's own worker.
import { serveEngine } from "./serve.ts";

serveEngine();
