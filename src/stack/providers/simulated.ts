// A simulated stack's cloud. The simulation's code is loaded when a stack first needs it.
import type { SimulatedCloud } from "../../api/cloud.ts";
import { labelOf } from "../../backend/errors.ts";
import { StackstepError } from "../../model/errors.ts";
import type { Simulation } from "../../providers/simulation/simulation.ts";
import type { Selection } from "../workspace.ts";

async function load({ workspace, stored }: Selection) {
  const { createSimulation } = await import("../../providers/simulation/simulation.ts");
  const records = stored.cloud();
  const schema = (name: string) => workspace.schemas.get(name);
  try {
    return { records, simulation: await createSimulation({ store: records, schema }) };
  } catch (error) {
    records.close();
    throw error;
  }
}

/** Reads the cloud again if another tab has changed it, unless a run is using it. */
export async function simulationOf(selection: Selection): Promise<Simulation> {
  const { open } = selection;
  const known = open.cloud;
  const loaded = await known?.catch(() => undefined);
  if (loaded && (!(await loaded.records.isStale()) || (open.runs > 0 && open.writer))) return loaded.simulation;
  if (!open.cloud || open.cloud === known) {
    loaded?.records.close();
    open.cloud = load(selection);
  }
  return (await open.cloud).simulation;
}

export function requireSimulated({ stored, options }: Selection, what: string): void {
  if (stored.mode !== "simulated")
    throw new StackstepError("wrong-mode", `The stack ${labelOf(options)} is real, and only a simulated one ${what}`);
}

export function cloudOf(selection: Selection): SimulatedCloud {
  const use = <T>(work: (cloud: SimulatedCloud) => Promise<T>) =>
    selection.workspace.lifetime.track(async () => {
      requireSimulated(selection, "has a simulated cloud");
      await selection.stored.confirm();
      return work((await simulationOf(selection)).cloud);
    });
  return {
    list: (options) => use((cloud) => cloud.list(options)),
    put: (object) => use((cloud) => cloud.put(object)),
    change: (id, properties) => use((cloud) => cloud.change(id, properties)),
    remove: (id) => use((cloud) => cloud.remove(id)),
    settings: () => use((cloud) => cloud.settings()),
    configure: (settings) => use((cloud) => cloud.configure(settings)),
  };
}
