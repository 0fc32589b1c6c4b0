export type { RunningServer } from "./listen.ts";
export { type ServeOptions, serveProvider } from "./serve-provider.ts";
