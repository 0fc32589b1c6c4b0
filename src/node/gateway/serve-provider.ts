// A provider at a URL of its own, with no gateway.
import { Code, ConnectError, createContextKey, createContextValues } from "@connectrpc/connect";
import { connectNodeAdapter } from "@connectrpc/connect-node";
import type { Provider, ProviderHost } from "../../ports/provider.ts";
import { NO_RUN } from "../../program/nodejs/run-info.ts";
import { ResourceProvider } from "../../rpc/gen/pulumirpc/provider_pb.ts";
import { providerService } from "../../rpc/provider/service.ts";
import { binaryOptions, MAX_MESSAGE_BYTES } from "../../rpc/wire.ts";
import { originCheck, refuse, tokenCheck } from "./access.ts";
import { listenOnLoopback, type RunningServer } from "./listen.ts";

export interface ServeOptions {
  /** Any free port if absent. */
  readonly port?: number | undefined;
  /** The origins whose pages may call, such as `https://console.example.com` or `http://localhost:*`. */
  readonly origins?: readonly string[] | undefined;
  /** If given, each call must carry the header `Authorization: Bearer <token>`. */
  readonly token?: string | undefined;
}

const packageInPath = createContextKey<string | undefined>(undefined);
const PREFIXED = /^\/([\w-]+)(\/pulumirpc\..*)$/;

/**
 * Serves a provider over Connect and gRPC-Web, on loopback. A host, such as the simulation's, serves every package:
 * at `<url>/<package>`, and at `<url>` too, which has all but the schemas.
 */
export async function serveProvider(
  source: Provider | ProviderHost,
  options: ServeOptions = {},
): Promise<RunningServer> {
  const loaded = new Map<string, Promise<Provider>>();
  async function choose(name: string | undefined): Promise<Provider> {
    if (!("load" in source)) return source;
    if (!name) throw new ConnectError("put the package's name at the end of the URL", Code.Unimplemented);
    const provider = loaded.get(name) ?? source.load({ name }, NO_RUN, () => {});
    loaded.set(name, provider);
    provider.catch(() => loaded.delete(name));
    return provider;
  }

  const service = providerService((context, name) => choose(context.values.get(packageInPath) ?? name));
  const packages = new WeakMap<object, string | undefined>();
  const rpc = connectNodeAdapter({
    routes: (router) => router.service(ResourceProvider, service),
    contextValues: (request) => createContextValues().set(packageInPath, packages.get(request)),
    grpc: false,
    acceptCompression: [],
    binaryOptions,
    readMaxBytes: MAX_MESSAGE_BYTES,
  });

  const checkOrigin = originCheck(options.origins);
  const hasToken = options.token === undefined ? () => true : tokenCheck(options.token);
  const server = await listenOnLoopback(options.port ?? 0, (request, response) => {
    if (!checkOrigin(request, response)) return;
    if (!hasToken(request)) return refuse(response, 401, "the token is missing or wrong");
    const [, name, path = request.url] = PREFIXED.exec(request.url ?? "") ?? [];
    packages.set(request, name);
    request.url = path;
    return rpc(request, response);
  });

  return {
    url: server.url,
    async close() {
      await server.close();
      await Promise.allSettled([...loaded.values()].map(async (provider) => (await provider).close?.()));
    },
  };
}
