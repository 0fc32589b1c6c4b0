export { createGateway, type Gateway, type MountOptions } from "./gateway.ts";
export type { RunningServer } from "./listen.ts";
export type { GatewayLimits, GatewayOptions } from "./options.ts";
export { type ServeOptions, serveProvider } from "./serve-provider.ts";
export { type RunningGateway, type StartOptions, startGateway } from "./start.ts";
