// The simulated cloud with no stack around it.
import { messageOf, StackstepError } from "../model/errors.ts";
import type { PackageSchema } from "../ports/packages.ts";
import type { ProviderHost } from "../ports/provider.ts";

/** Serves every package from a cloud in memory. Each schema file comes with a name, for messages. */
export async function createSimulatedHost(
  schemaFiles: Iterable<{ readonly name: string; readonly file: string | Uint8Array }> = [],
): Promise<ProviderHost> {
  // Loaded here, so that a tool which only prints does not wait for the simulation.
  const { parseSchema } = await import("../providers/schema/parse.ts");
  const { createSimulation } = await import("../providers/simulation/simulation.ts");
  const { memorySimulationStore } = await import("../providers/simulation/store.ts");
  const schemas = new Map<string, PackageSchema>();
  for (const { name, file } of schemaFiles) {
    const schema = await parseSchema(file).catch((cause) => {
      throw new StackstepError("invalid-file", `${name}: ${messageOf(cause)}`, { cause });
    });
    schemas.set(schema.name, schema);
  }
  const { host } = await createSimulation({
    store: memorySimulationStore(),
    schema: async (name) => schemas.get(name),
  });
  return host;
}
