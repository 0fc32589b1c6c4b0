// From an engine's `backend` option to the backend that it names.
import type { GatewayEndpoint } from "../api/engine.ts";
import { openBackend, type StackBackend } from "../backend/handle.ts";
import type { Backend, BackendContext } from "../backend/port.ts";
import { StackstepError } from "../model/errors.ts";
import { once } from "../model/once.ts";

type Given = StackBackend | GatewayEndpoint | string;

export const gatewayIn = (given: Given | undefined): GatewayEndpoint | undefined =>
  typeof (given as GatewayEndpoint | undefined)?.url === "string" ? (given as GatewayEndpoint) : undefined;

/** The entry point's name is hidden from bundlers, which would otherwise put Node's code in a browser's bundle. */
async function atUrl(url: string): Promise<StackBackend> {
  const entry = globalThis.process?.versions?.node && "stackstep/node";
  if (entry) return (await import(/* @vite-ignore */ /* webpackIgnore: true */ entry)).bucket(url);
  const remedy = "Start a gateway with --backend, and give { url, token } of that gateway";
  throw new StackstepError("invalid-argument", `A browser cannot open a bucket by its URL. ${remedy}`);
}

/** An engine opens, and has its drafts, even while its backend is out of reach. */
function whenNeeded(open: () => Promise<Backend>): Backend {
  let opened: Backend | undefined;
  const backend = once(async () => (opened = await open()));
  return {
    list: async (...args) => (await backend()).list(...args),
    create: async (...args) => (await backend()).create(...args),
    open: async (...args) => (await backend()).open(...args),
    refer: async (...args) => (await backend()).refer(...args),
    remove: async (...args) => (await backend()).remove(...args),
    close: async () => opened?.close(),
  };
}

export function backendFor(given: Given, context: BackendContext): Backend {
  if (typeof given === "string") return whenNeeded(async () => openBackend(await atUrl(given), context));
  const gateway = gatewayIn(given);
  if (!gateway) return openBackend(given as StackBackend, context);
  return whenNeeded(async () => (await import("./gateway-backend.ts")).gatewayBackend(gateway, context));
}
