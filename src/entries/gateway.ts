// `stackstep/gateway`: Node only.
export {
  createGateway,
  type Gateway,
  type GatewayLimits,
  type GatewayOptions,
  type MountOptions,
  type RunningGateway,
  type RunningServer,
  type ServeOptions,
  type StartOptions,
  serveProvider,
  startGateway,
} from "../node/gateway/index.ts";
