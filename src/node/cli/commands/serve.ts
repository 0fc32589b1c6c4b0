import { parseArgs } from "node:util";
import { messageOf, StackstepError } from "../../../model/errors.ts";
import type { PackageSchema } from "../../../ports/packages.ts";
import { parseSchema } from "../../../providers/schema/parse.ts";
import { createSimulation } from "../../../providers/simulation/simulation.ts";
import { memorySimulationStore } from "../../../providers/simulation/store.ts";
import { LOOPBACK_ORIGINS } from "../../gateway/access.ts";
import { serveProvider } from "../../gateway/serve-provider.ts";
import { numberFlag, readGivenFile, reportingErrors, runUntilSignalled } from "../servers.ts";

const HELP = `Usage: stackstep serve [options]

Serves the simulated cloud as a provider of every package, over Connect and gRPC-Web. It listens on 127.0.0.1 only,
and its objects last until it stops.

  --port N          The port (default 7451; 0 for any free one)
  --origin ORIGIN   Let pages of ORIGIN call (default: any page on loopback); can be repeated
  --schema FILE     Simulate a package from its schema; can be repeated`;

const FLAGS = {
  port: { type: "string" },
  origin: { type: "string", multiple: true },
  schema: { type: "string", multiple: true },
  help: { type: "boolean", short: "h" },
} as const;

export function serveCommand(args: string[]): Promise<number> {
  return reportingErrors("serve", async () => {
    const { values: flags } = parseArgs({ args, options: FLAGS });
    if (flags.help) return console.log(HELP);
    const port = numberFlag("port", flags.port, 0, 65535) ?? 7451;

    const schemas = new Map<string, PackageSchema>();
    for (const file of flags.schema ?? []) {
      const schema = await parseSchema(readGivenFile(file)).catch((cause) => {
        throw new StackstepError("invalid-file", `${file}: ${messageOf(cause)}`, { cause });
      });
      schemas.set(schema.name, schema);
    }
    const { host } = await createSimulation({
      store: memorySimulationStore(),
      schema: async (name) => schemas.get(name),
    });
    const server = await serveProvider(host, { port, origins: flags.origin ?? LOOPBACK_ORIGINS });
    const stopped = runUntilSignalled(server);
    console.log(`The simulated cloud listens at ${server.url}\nA package's URL ends with its name: ${server.url}/demo`);
    await stopped;
  });
}
