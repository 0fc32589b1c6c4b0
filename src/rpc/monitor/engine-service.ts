// pulumirpc.Engine, through which programs and plugins log, and what they print.
import type { ConnectRouter } from "@connectrpc/connect";
import type { Diagnostic } from "../../model/source.ts";
import { Health, HealthCheckResponse_ServingStatus } from "../gen/grpc/health/v1/health_pb.ts";
import { Engine } from "../gen/pulumirpc/engine_pb.ts";

export type Log = (diagnostic: Diagnostic) => void;

const SEVERITIES = ["debug", "info", "warning", "error"] as const;
const MAX_OUTPUT_LINES = 2000;

/** Pulumi's colour directives, such as `<{%fg 1%}>`, and a terminal's colours and links. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes.
const COLOURS = /<\{%.{0,30}?%\}>|(\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(\x07|\x1b\\)/g;
const plain = (message: string): string => message.replace(COLOURS, "");

export function routeEngine(router: ConnectRouter, log: Log): void {
  let root = "";
  router.service(Health, { check: () => ({ status: HealthCheckResponse_ServingStatus.SERVING }) });
  router.service(Engine, {
    log({ severity, message, urn, ephemeral }) {
      const level = SEVERITIES[severity] ?? "info";
      // As with Pulumi without --debug. The SDKs write several such lines for each resource.
      if (level === "debug") return {};
      // An error must outlast its step, whatever it is called.
      const status = ephemeral && level !== "error" && { ephemeral };
      log({ severity: level, message: plain(message), urn: urn || undefined, ...status });
      return {};
    },
    requirePulumiVersion({ pulumiVersionRange: range }) {
      log({ severity: "warning", message: `The required version of Pulumi, ${plain(range)}, is not checked` });
      return {};
    },
    getRootResource: () => ({ urn: root }),
    setRootResource({ urn }) {
      root = urn;
      return {};
    },
  });
}

/** Turns what a process prints into diagnostics, up to a limit. */
export function outputLogger(what: string, log: Log): (line: string, stream: "stdout" | "stderr") => void {
  let lines = 0;
  return (message, stream) => {
    if (!message.trim()) return;
    if (++lines <= MAX_OUTPUT_LINES) log({ severity: stream === "stdout" ? "info" : "info#err", message });
    else if (lines === MAX_OUTPUT_LINES + 1) {
      log({ severity: "warning", message: `The ${what} has printed ${MAX_OUTPUT_LINES} lines; no more are shown` });
    }
  };
}
