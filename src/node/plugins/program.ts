// An unmodified Node program written with @pulumi/pulumi, as a program of ours.
import { relative, resolve } from "node:path";
import { StackstepError } from "../../model/errors.ts";
import type { Properties } from "../../model/values.ts";
import { type Program, SIMULATED_FEATURE } from "../../ports/program.ts";
import { projectConfig } from "../../program/nodejs/project.ts";
import { runEnvironment, wireRunInfo } from "../../program/nodejs/run-info.ts";
import { checkNodeProject } from "../../program/yaml/project.ts";
import { type Log, outputLogger, routeEngine } from "../../rpc/monitor/engine-service.ts";
import { type MonitorService, routeMonitor } from "../../rpc/monitor/service.ts";
import { callbackClient } from "./callbacks.ts";
import { serveGrpc } from "./grpc-server.ts";
import type { Launcher } from "./launcher.ts";
import { withFileHashes } from "./local-assets.ts";
import { hasSdkBefore, readNodeProject, sdkCommand, workingFolder } from "./node-sdk.ts";

export function nodeProgram(launcher: Launcher, directory: string, { byCommand = false } = {}): Program {
  const folder = resolve(directory);
  return async (monitor, run, signal) => {
    const project = readNodeProject(folder, "Pulumi");
    const { text, main, options, nodeArgs, config } = project;
    const cwd = workingFolder(folder);
    let reported = false;
    const log: Log = (diagnostic) => {
      reported ||= diagnostic.severity === "error";
      monitor.log(diagnostic);
    };
    if (!checkNodeProject(text, log, byCommand)) return;
    const simulated = (await monitor.supportsFeature(SIMULATED_FEATURE))
      ? await (await import("./simulated-program.ts")).underSimulation(monitor, { folder, cwd, project, run, log })
      : undefined;
    const hashAssets = simulated?.hashAssets ?? ((values: Properties) => withFileHashes(values, cwd));
    const { invokeCallback, close } = callbackClient();
    let service: MonitorService | undefined;
    const server = await serveGrpc((router) => {
      routeEngine(router, log);
      service = routeMonitor(router, simulated?.monitor ?? monitor, {
        takesSkips: hasSdkBefore(cwd, 252),
        invokeCallback,
        hashAssets,
        run: wireRunInfo(run),
      });
    });
    try {
      const env = {
        ...runEnvironment({ ...run, config: { ...projectConfig(config, run.project), ...run.config } }),
        PULUMI_NODEJS_ROOT_DIRECTORY: folder,
        PULUMI_NODEJS_PARALLEL: String(wireRunInfo(run).parallel),
        PULUMI_NODEJS_TYPESCRIPT: String(options.typescript !== false),
        ...(typeof options.tsconfig === "string" && { PULUMI_NODEJS_TSCONFIG_PATH: options.tsconfig }),
      };
      // The SDK follows package.json to the program only if it is given a dot.
      const entry = relative(cwd, resolve(folder, main)) ? resolve(folder, main) : ".";
      const command = sdkCommand(
        cwd,
        "run",
        ["--monitor", server.address, "--engine", server.address, entry],
        [...(simulated?.nodeArgs ?? []), ...nodeArgs],
      );
      const child = launcher.start({ what: "program", cwd, env }, command, outputLogger("program", log));
      if (signal.aborted) void child.stop();
      const stop = () => void service?.hooksEnded().then(child.stop);
      signal.addEventListener("abort", stop);
      const { status, how } = await child.exited;
      signal.removeEventListener("abort", stop);
      if (signal.aborted) throw new StackstepError("cancelled", "The program was stopped");
      if (status !== 0)
        throw new StackstepError("program-failed", `The program ${how}.${reported ? "" : child.lastWords()}`);
    } finally {
      close();
      server.close();
    }
  };
}
