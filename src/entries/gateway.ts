// `stackstep/gateway`: Node only.
export { createGateway, type Gateway, type MountOptions } from "../node/gateway/gateway.ts";
export type { RunningServer } from "../node/gateway/listen.ts";
export type { GatewayLimits, GatewayOptions } from "../node/gateway/options.ts";
export type { StackAction } from "../node/gateway/permissions.ts";
export { type ServeOptions, serveProvider } from "../node/gateway/serve-provider.ts";
export { type RunningGateway, type StartOptions, startGateway } from "../node/gateway/start.ts";
