import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { policyPack } from "../scripted/policies.ts";
import { servePolicyPack, serveProvider } from "./plugins.ts";

const PLUGINS = ["pulumi-resource-test", "pulumi-resource-legacy", "pulumi-analyzer-policy"];

// Each plugin "binary" only asks this process for a fresh server's port, prints it and waits.
const stub = (port) => `#!/bin/bash
exec 3<>/dev/tcp/127.0.0.1/${port}
echo "\${0##*/}" >&3
read -r port <&3; echo "$port"; read -r _ <&3
`;

/** Puts the plugins in a folder for PATH. They are served by this process until the result is closed. */
export async function installPlugins(folder, cloud, policies = () => []) {
  const launcher = createServer((socket) => {
    socket.on("error", () => {});
    socket.once("data", async (data) => {
      const plugin = String(data).trim();
      const server = plugin.includes("analyzer")
        ? await servePolicyPack(policyPack(policies()))
        : await serveProvider(cloud.provider(plugin.endsWith("-test")));
      socket.on("close", server.close).write(`${server.port}\n`);
    });
  });
  await once(launcher.listen(0, "127.0.0.1"), "listening");
  for (const plugin of PLUGINS) writeFileSync(join(folder, plugin), stub(launcher.address().port), { mode: 0o755 });
  return launcher;
}
