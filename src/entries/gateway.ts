// `stackstep/gateway`: Node only.
export * from "../node/gateway/index.ts";
