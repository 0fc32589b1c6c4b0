// A Terraform provider's process: the handshake, and what is kept of its output.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { GRPCStdio } from "../../rpc/gen/terraform/stdio_pb.ts";
import { dialGrpc } from "../plugins/grpc-client.ts";
import type { Address } from "../plugins/http2.ts";
import type { Launcher } from "../plugins/launcher.ts";
import { type Calls, callsTo, readGreeting } from "../plugins/plugin.ts";
import type { Command } from "../plugins/process.ts";
import type { Protocol } from "./schema.ts";

export interface TerraformProcess extends Pick<Calls, "send" | "close"> {
  readonly protocol: Protocol;
}

const HANDSHAKE = {
  TF_PLUGIN_MAGIC_COOKIE: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
  PLUGIN_PROTOCOL_VERSIONS: "6,5",
  // With a certificate it would expect TLS.
  PLUGIN_CLIENT_CERT: "",
  // Nothing reads its log, which is costly to write.
  TF_LOG_SDK: "off",
  TF_LOG_SDK_PROTO: "off",
};

/** Such as `1|6|unix|/tmp/plugin123|grpc|`. */
function parseGreeting(line: string): { protocol: Protocol; address: Address } | undefined {
  const [, protocol, path, port] = /^1\|([56])\|(?:unix\|([^|]+)|tcp\|127\.0\.0\.1:(\d+))\|grpc(\||$)/.exec(line) ?? [];
  return protocol ? { protocol: Number(protocol) as Protocol, address: path ?? Number(port) } : undefined;
}

const LAST_LINES = 20;

/** Once it serves, stderr is a debug log with requests and passwords in it. Only a crash's report is fit to show. */
function lastWordsOf() {
  const lines: string[] = [];
  let [serves, crashed] = [false, false];
  return {
    hear(line: string): void {
      if (!crashed && /^(panic|fatal error|SIG[A-Z]+): /.test(line)) [crashed, lines.length] = [true, 0];
      const isFit = crashed || (!serves && !line.startsWith("{"));
      if (isFit && line.trim() && lines.length < LAST_LINES) lines.push(line);
    },
    /** What it said as it started does not explain a later end. */
    started(): void {
      serves = true;
      if (!crashed) lines.length = 0;
    },
    text: () => (lines.length > 0 ? ` It said:\n${lines.join("\n")}` : ""),
  };
}

const removers = new Set<() => void>();
const removeAll = () => {
  for (const remove of removers) remove();
};

/** A socket's whole path may have about 100 bytes. */
const LONGEST_PARENT = 64;

/** A provider's socket asks for no credentials, so it lies in a folder that only this user can enter. */
function socketFolder() {
  const fits = process.platform === "win32" || Buffer.byteLength(tmpdir()) <= LONGEST_PARENT;
  const folder = mkdtempSync(join(fits ? tmpdir() : "/tmp", "stackstep-"));
  function removeFolder(): void {
    rmSync(folder, { recursive: true, force: true });
    removers.delete(removeFolder);
    if (removers.size === 0) process.off("exit", removeAll);
  }
  if (removers.size === 0) process.on("exit", removeAll);
  removers.add(removeFolder);
  return { folder, removeFolder };
}

export async function startProcess(launcher: Launcher, name: string, command: Command): Promise<TerraformProcess> {
  const { folder, removeFolder } = socketFolder();
  const ownLog = `TF_LOG_PROVIDER_${name.toUpperCase().replaceAll("-", "_")}`;
  // Older providers know only TMPDIR.
  const env = { ...HANDSHAKE, [ownLog]: "off", PLUGIN_UNIX_SOCKET_DIR: folder, TMPDIR: folder };
  const launch = { what: `Terraform provider ${name}`, env };
  try {
    let onOutput: (line: string) => void;
    const firstLine = new Promise<string>((resolve) => (onOutput = resolve));
    const words = lastWordsOf();
    const started = launcher.start(launch, command, (line, stream) =>
      stream === "stderr" ? words.hear(line) : onOutput(line),
    );
    const child = { ...started, lastWords: words.text };
    const { protocol, address } = await readGreeting(launcher, launch, child, firstLine, parseGreeting);
    words.started();
    const output = dialGrpc(address, launcher.limits.startSeconds);
    output.call(GRPCStdio.method.streamStdio, {}).answer.catch(() => {});
    void child.exited.then(output.close).then(removeFolder);
    const { send, close } = callsTo(launcher, launch, child, address);
    return { protocol, send, close };
  } catch (error) {
    removeFolder();
    throw error;
  }
}
