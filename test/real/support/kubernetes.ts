// A Kubernetes API server on loopback, with etcd and the controller that empties namespaces. It has no nodes.
import { spawn } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { tempFolder } from "../../gateway/support.ts";
import { freePort } from "./servers.ts";
import { toolAt } from "./tools.ts";

function start(tool, cwd, flags) {
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const child = spawn(toolAt(tool), args, { cwd, env: {}, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "close");
  const state = { log: "", hasExited: () => child.exitCode !== null };
  child.stderr.on("data", (data) => (state.log = (state.log + data).slice(-4000)));
  onTestFinished(() => (child.kill("SIGKILL") ? exited : undefined));
  return state;
}

export async function startKubernetes(attempts = 3) {
  const folder = tempFolder();
  const token = crypto.randomUUID();
  const port = await freePort();
  const server = `https://127.0.0.1:${port}`;
  const certificate = join(folder, "apiserver.crt");
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  writeFileSync(join(folder, "accounts.key"), privateKey.export({ type: "sec1", format: "pem" }));
  writeFileSync(join(folder, "tokens.csv"), `${token},admin,admin,system:masters\n`);

  // These are Unix sockets in the folder, which etcd wants named as a host and port.
  const [clients, peers] = ["unix://localhost:1", "unix://localhost:2"];
  start("etcd", folder, {
    "listen-client-urls": clients,
    "advertise-client-urls": clients,
    "listen-peer-urls": peers,
    "initial-advertise-peer-urls": peers,
    "initial-cluster": `default=${peers}`,
    "unsafe-no-fsync": true,
  });
  const apiServer = start("kube-apiserver", folder, {
    "etcd-servers": clients,
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "endpoint-reconciler-type": "none",
    "secure-port": port,
    "cert-dir": folder,
    "token-auth-file": "tokens.csv",
    "service-account-issuer": server,
    "service-account-key-file": "accounts.key",
    "service-account-signing-key-file": "accounts.key",
    "service-cluster-ip-range": "10.0.0.0/24",
  });

  /** With a `patch`, merges it into the object. */
  async function api(path, patch = undefined) {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/merge-patch+json" };
    const call = request(server + path, { method: patch ? "PATCH" : "GET", headers, ca: readFileSync(certificate) });
    const [response] = await once(call.end(JSON.stringify(patch)), "response");
    return path === "/readyz" ? response.resume().statusCode : json(response);
  }

  await expect.poll(async () => apiServer.hasExited() || (await api("/readyz")) === 200, { interval: 300 }).toBe(true);
  if (apiServer.hasExited()) {
    // Another process may have taken the port first.
    if (attempts > 1) return startKubernetes(attempts - 1);
    throw new Error(`kube-apiserver did not start:\n${apiServer.log}`);
  }

  for (const name of ["default", "kube-public"])
    await expect.poll(async () => (await api(`/api/v1/namespaces/${name}`)).kind).toBe("Namespace");

  const kubeconfig = join(folder, "kubeconfig");
  const config = {
    clusters: [{ name: "test", cluster: { server, "certificate-authority": certificate } }],
    users: [{ name: "test", user: { token } }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
    "current-context": "test",
  };
  writeFileSync(kubeconfig, JSON.stringify(config));
  start("kube-controller-manager", folder, {
    kubeconfig,
    controllers: "namespace",
    "leader-elect": false,
    "secure-port": 0,
  });
  return { api, env: { KUBE_CONFIG_PATH: kubeconfig } };
}
