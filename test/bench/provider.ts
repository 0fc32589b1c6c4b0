// The scripted cloud as a gRPC plugin of this process, with the calls that it gets and a bare client to repeat them.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { rpc } from "../conformance/recorder/grpc.ts";
import { installPlugins } from "../conformance/recorder/launcher.ts";
import { Cloud } from "../conformance/scripted/cloud.ts";

let calls: unknown[] | undefined;
for (const method of Object.values(rpc.ResourceProviderService)) {
  const { path, requestDeserialize } = method;
  method.requestDeserialize = (bytes) => {
    const request = requestDeserialize(bytes);
    calls?.push({ path, urn: request.getUrn?.(), bytes });
    return request;
  };
}

export async function startProvider() {
  const folder = mkdtempSync(join(tmpdir(), "stackstep-plugins-"));
  const cloud = new Cloud();
  const launcher = await installPlugins(folder, cloud);
  const client = fork(fileURLToPath(new URL("bare-client.ts", import.meta.url)), { serialization: "advanced" });
  const ended = once(client, "exit").then(() => [{ error: "its process ended" }]);
  calls = [];
  return {
    folder,
    /** So that the same calls make objects with the same IDs again. */
    empty: () => Object.assign(cloud, new Cloud()),
    /** Those since it was last asked. */
    takeCalls: () => calls.splice(0),
    /** Milliseconds, from starting the plugin to ending it. */
    async repeat(phase, calls) {
      client.send({ plugin: join(folder, "pulumi-resource-test"), phase, calls });
      const [{ ms, error }] = await Promise.race([once(client, "message"), ended]);
      if (error) throw new Error(`The bare client failed: ${error}`);
      return ms;
    },
    close() {
      calls = undefined;
      client.kill();
      launcher.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
