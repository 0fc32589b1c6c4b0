// MinIO and moto, on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as pause } from "node:timers/promises";
import { toolAt } from "./tools.ts";

const START_MS = 120_000;

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Neither says which port it took, so one is chosen for it. If another process takes that first, it is started again. */
async function serve(tool, argsFor, env, ready, attempts = 3) {
  const port = await freePort();
  const child = spawn(toolAt(tool), argsFor(port), { env: { ...process.env, ...env } });
  const exited = once(child, "close");
  const stop = () => (child.kill("SIGKILL") ? exited : undefined);
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (printed += data));
  const url = `http://127.0.0.1:${port}`;
  for (const end = Date.now() + START_MS; child.exitCode === null && Date.now() < end; await pause(100)) {
    if (!printed.includes(url)) continue;
    const answer = await fetch(url + ready, { signal: AbortSignal.timeout(5000) }).catch(() => undefined);
    if (answer?.ok) return { url, stop };
  }
  await stop();
  if (attempts > 1) return serve(tool, argsFor, env, ready, attempts - 1);
  throw new Error(`${tool} did not start:\n${printed}`);
}

export const startMinio = (folder) =>
  serve(
    "minio",
    (port) => ["server", `${folder}/data`, "--address", `127.0.0.1:${port}`, "--certs-dir", `${folder}/certs`],
    {
      HOME: folder,
      MINIO_ROOT_USER: process.env.AWS_ACCESS_KEY_ID,
      MINIO_ROOT_PASSWORD: process.env.AWS_SECRET_ACCESS_KEY,
      MINIO_UPDATE: "off",
      MINIO_BROWSER: "off",
      MINIO_CALLHOME_ENABLE: "off",
      MINIO_CI_CD: "on",
    },
    "/minio/health/cluster",
  );

export const startMoto = () =>
  serve("moto_server", (port) => ["--host", "127.0.0.1", "--port", String(port)], {}, "/moto-api/");
