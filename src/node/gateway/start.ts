// The gateway as a server of its own.
import { StackstepError } from "../../model/errors.ts";
import { readNodeProject } from "../plugins/node-sdk.ts";
import { originCheck, tokenCheck } from "./access.ts";
import { bucketOpener, shownUrl } from "./bucket/open.ts";
import { gatewayOn } from "./gateway.ts";
import { createLinks, randomToken } from "./links.ts";
import { listenOnLoopback, type RunningServer } from "./listen.ts";
import type { GatewayOptions } from "./options.ts";
import { bundledPlayground, serveFile } from "./playground.ts";
import { namedPrograms } from "./programs.ts";

export interface StartOptions extends GatewayOptions {
  /** Any free port if absent. */
  readonly port?: number | undefined;
  /** At least 16 characters. Random if absent. */
  readonly token?: string | undefined;
  /** The name of whoever has the token, for locks, history and `authorize`. With a backend, this process's user if absent. */
  readonly user?: string | undefined;
  /** The folder of the site to serve. The package's playground if absent. */
  readonly site?: string | undefined;
  /** A Pulumi YAML program for the playground to start with. */
  readonly yaml?: string | undefined;
}

export interface RunningGateway extends RunningServer {
  readonly token: string;
  /** A new link that opens the playground connected. It works once. */
  link(): string;
}

const MIN_TOKEN_LENGTH = 16;

/** A gateway on loopback, behind a token, that also serves the playground. */
export async function startGateway(options: StartOptions = {}): Promise<RunningGateway> {
  const { token = randomToken(), site = bundledPlayground(), program, yaml } = options;
  if (token.length < MIN_TOKEN_LENGTH) {
    throw new StackstepError("invalid-argument", `The gateway's token needs at least ${MIN_TOKEN_LENGTH} characters`);
  }
  const hasToken = tokenCheck(token);
  const checkOrigin = originCheck(options.origins);
  const openBucket = bucketOpener(options);
  // A wrong URL or a missing bucket is the operator's to hear of, and at once.
  const bucket = options.backend === undefined ? undefined : await openBucket();
  const backend = options.backend && shownUrl(options.backend, options.env);
  const user = options.user || (bucket?.user ?? "operator");
  const gateway = gatewayOn(
    { ...options, authenticate: (request) => (hasToken(request) ? user : undefined) },
    openBucket,
  );
  const project = program === undefined ? undefined : readNodeProject(program, "Pulumi").name;
  const named = namedPrograms(options).map(({ name, project }) => ({ name, project }));
  const programs = named.length > 0 ? named : undefined;
  const links = createLinks({
    token,
    program: program !== undefined,
    project,
    programs,
    yaml,
    backend,
    user: backend && user,
  });

  const server = await listenOnLoopback(options.port ?? 0, (request, response) => {
    if (gateway.handle(request, response)) return;
    if (request.url !== "/link") void serveFile(site, request, response);
    else if (checkOrigin(request, response)) void links.redeem(request, response);
  });

  return {
    url: server.url,
    token,
    link: () => `${server.url}/#/connect?code=${links.newCode()}`,
    async close() {
      await gateway.close();
      await server.close();
    },
  };
}
