// Runs a Terraform provider off the network, and starts it again when a question crashes it.
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { networkInterfaces, tmpdir } from "node:os";
import { join } from "node:path";
import type { Properties } from "../../src/model/values.ts";
import { createLauncher } from "../../src/node/plugins/launcher.ts";
import { type Client, startClient } from "../../src/node/terraform/client.ts";

export function findProvider(folder: string, name: string): { file: string; version: string } {
  for (const path of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    const [, version] = new RegExp(`terraform-provider-${name}_v([\\d.]+)$`).exec(path) ?? [];
    if (version) return { file: join(folder, path), version };
  }
  throw new Error(`There is no terraform-provider-${name} under ${folder}`);
}

function configOf(name: string, client: Client, url: string): Properties {
  if (name === "aws") {
    const skipped = ["credentials_validation", "requesting_account_id", "metadata_api_check", "region_validation"];
    const skips = Object.fromEntries(skipped.map((what) => [`skip_${what}`, what.startsWith("meta") ? "true" : true]));
    return { region: "us-east-1", access_key: "made-up", secret_key: "made-up", max_retries: 1, ...skips };
  }
  if (name !== "google") return {};
  const endpoints = client.provider.type.fields.filter((field) => field.name.endsWith("_custom_endpoint"));
  const place = { project: "made-up", region: "us-central1", zone: "us-central1-a" };
  return {
    access_token: "made-up",
    ...place,
    ...Object.fromEntries(endpoints.map(({ name }) => [name, `${url}/v1/`])),
  };
}

export type Running = Awaited<ReturnType<typeof runProvider>>;

export async function runProvider(name: string, file: string) {
  const outside = Object.values(networkInterfaces()).some((addresses) => addresses?.some(({ internal }) => !internal));
  if (outside) throw new Error("Run this in a network namespace that has only loopback, as `npm run catalogue` does");
  // Some plans ask the cloud. A refusal ends them at once, where a failed connection would be tried again.
  const cloud = createServer((_, response) =>
    response.writeHead(400, { "x-amzn-errortype": "ResourceNotFoundException" }).end(),
  );
  cloud.on("connect", (_, socket) => socket.on("error", () => {}).end("HTTP/1.1 400 Bad Request\r\n\r\n"));
  await new Promise<void>((resolve) => cloud.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${(cloud.address() as AddressInfo).port}`;
  const home = mkdtempSync(join(tmpdir(), "stackstep-catalogue-"));
  const env = {
    HOME: home,
    HTTPS_PROXY: url,
    AWS_ENDPOINT_URL: url,
    AWS_EC2_METADATA_DISABLED: "true",
    GCE_METADATA_HOST: new URL(url).host,
    CHECKPOINT_DISABLE: "1",
    // AWS's schemas fill its heap, so that collecting it often would be most of the work.
    GOGC: "400",
  };
  const launcher = createLauncher({ cwd: home, env, limits: { startSeconds: 300, callSeconds: 90 } });

  async function start(): Promise<Client> {
    const started = await startClient(launcher, name, { file, args: [] });
    const problems = await started.configure(configOf(name, started, url));
    const error = problems.find(({ severity }) => severity === "error");
    if (error) throw new Error(`${name} could not be configured. ${error.summary}: ${error.detail}`);
    return started;
  }

  let client = await start();
  return {
    resources: client.resources,
    dataSources: client.dataSources,
    /** `undefined` if it crashed or never answered. */
    async ask<T>(question: (client: Client) => Promise<T>): Promise<T | undefined> {
      try {
        return await question(client);
      } catch {
        await client.close();
        client = await start();
        return undefined;
      }
    },
    async close() {
      await client.close();
      cloud.close().closeAllConnections();
      rmSync(home, { recursive: true, force: true });
    },
  };
}
