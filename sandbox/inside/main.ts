// The worker inside a sandbox. It serves one run, and is then thrown away with all that the program did to it.
import "./node/globals.ts";
import path from "path-browserify";
import { connectPeer } from "../../worker/calls/peer.ts";
import { type Inside, type Sources, unzipped } from "../protocol.ts";
import { listFolder, readBytes, writeFile } from "./disk.ts";
import { install } from "./install/install.ts";
import { needsFullCompiler, startFullCompiler } from "./modules/full-compiler.ts";
import { native } from "./node/event-loop.ts";
import { isProjectFile, PROJECT } from "./problems.ts";
import { type Project, readProject } from "./project.ts";
import { stopRehearsing } from "./rehearsals.ts";
import { sdkModule } from "./sdk/adapt.ts";
import { describe } from "./sdk/describe.ts";
import { callServer } from "./sdk/grpc.ts";
import { readsOfProject } from "./sdk/placeholders.ts";
import { runProgram } from "./sdk/run.ts";
import { warmUp } from "./warm-up.ts";

interface CallbackRequest {
  setToken(token: string): CallbackRequest;
  setRequest(request: Uint8Array): CallbackRequest;
  serializeBinary(): Uint8Array;
}

/** Has the frame end the sandbox with the error's place, which the error itself would lose on its way. */
function stop(error: unknown): Promise<never> {
  native.postMessage(describe(error));
  return new Promise(() => {});
}

function write({ files }: Sources): string[] {
  return Object.entries(files).map(([name, contents]) => {
    writeFile(`${PROJECT}/${name}`, contents);
    return `${PROJECT}/${name}`;
  });
}

let project: Project;
let run: Inside["run"];

const inside: Inside = {
  ping() {},
  warmUp,
  async prepare(sources, supplier) {
    stopRehearsing();
    try {
      if (write(sources).some((file) => isProjectFile(file) && needsFullCompiler(file))) {
        startFullCompiler(await unzipped(await supplier.fetchCompiler()));
      }
      project = readProject();
      const { warnings } = await install([project.entry], sources.tarballs, supplier, "run");
      run = async (settings, outside) => {
        for (const problem of [...project.problems, ...warnings]) outside.report(problem);
        return project.problems.every(({ severity }) => severity !== "error") && runProgram(project, settings, outside);
      };
    } catch (error) {
      await stop(error);
    }
  },
  async declarations(sources, supplier) {
    stopRehearsing();
    const modules = write(sources).filter((file) => isProjectFile(file) && /\.[cm]?[jt]sx?$/.test(file));
    return (await install(modules, sources.tarballs, supplier, "declarations").catch(stop)).declarations;
  },
  reads: () => readsOfProject(project),
  run: (settings, outside) => run(settings, outside),
  async invokeCallback(token, request) {
    const { CallbackInvokeRequest } = sdkModule<{ CallbackInvokeRequest: new () => CallbackRequest }>(
      "proto/callback_pb",
    );
    const response = await callServer(new CallbackInvokeRequest().setToken(token).setRequest(request));
    return (response as unknown as { getResponse_asU8(): Uint8Array }).getResponse_asU8();
  },
  readFile: (file) => readBytes(path.resolve(file)),
  listFolder: (folder) => listFolder(path.resolve(folder)),
};

addEventListener("message", ({ ports: [port] }) => port && connectPeer(port, () => inside), { once: true });
