// `stackstep serve`: the simulated cloud, over Connect.
import { serveProvider } from "../../../entries/gateway.ts";
import { createSimulatedHost } from "../../../entries/tools.ts";
import { readInput } from "../../disk/files.ts";
import { LOOPBACK_ORIGINS } from "../../gateway/access.ts";
import { defineCommand } from "../arguments.ts";
import { numberFlag, runUntilSignalled } from "../servers.ts";
import { print } from "../terminal.ts";

export const serve = defineCommand(
  {
    name: "serve",
    operands: [],
    about:
      "Serves the simulated cloud as a provider of every package, over Connect and gRPC-Web.\n" +
      "It listens on 127.0.0.1 only, and its objects last until it stops.",
    allowEmpty: true,
    flags: {
      port: { value: "N", help: "The port. 7451 if absent, and 0 for any free one" },
      origin: { value: "ORIGIN", many: true, help: "Let its pages call. Any page on loopback if absent" },
      schema: { value: "FILE", many: true, help: "Simulate a package from its schema" },
    },
  },
  async (_, flags, terminal) => {
    const port = numberFlag("port", flags.port, 0, 65535) ?? 7451;
    const schemas = await Promise.all(
      (flags.schema ?? []).map(async (name) => ({ name, file: await readInput(name) })),
    );
    const host = await createSimulatedHost(schemas);
    const server = await serveProvider(host, { port, origins: flags.origin ?? LOOPBACK_ORIGINS });
    const stopped = runUntilSignalled(server, terminal);
    print(terminal, [
      `The simulated cloud listens at ${server.url}`,
      `A package's URL ends with its name: ${server.url}/demo`,
    ]);
    return stopped;
  },
);
