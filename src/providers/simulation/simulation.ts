// Puts a simulated cloud together with its providers.
import type { SimulatedCloud } from "../../api/cloud.ts";
import type { PackageSchema, Packages } from "../../ports/packages.ts";
import { type Monitor, PLACEHOLDERS_FEATURE, type Program, SIMULATED_FEATURE } from "../../ports/program.ts";
import type { ProviderHost } from "../../ports/provider.ts";
import { catalogued } from "../catalogue/catalogue.ts";
import { advising } from "./advice.ts";
import { simulatedCloud } from "./cloud.ts";
import { STAND_IN_FEATURE, standIn } from "./plausible.ts";
import { simulatedProvider } from "./provider.ts";
import type { SimulationStore } from "./store.ts";
import { TEACHING_PACKAGE, teachingLabels, teachingSchema } from "./teaching.ts";
import { openWorld, type World } from "./world.ts";

export interface SimulationOptions {
  readonly store: SimulationStore;
  /** Asked in every run, so it should keep what it has parsed. */
  readonly schema?: ((name: string, version?: string) => Promise<PackageSchema | undefined>) | undefined;
}

export interface Simulation {
  readonly host: ProviderHost;
  readonly cloud: SimulatedCloud;
  readonly packages: Packages;
  readonly stamp: World["stamp"];
  /** Lands the calls that are being delayed, so that none can change the cloud after a recovery has looked at it. */
  finishCalls(): Promise<unknown>;
  /** Lets a program made by `defineProgram` read outputs that no schema describes, and warns it. */
  withStandIns(program: Program, placeholders?: boolean): Program;
}

/** A cloud that serves every package. It reads its store once, so it does not see what another writer adds later. */
export async function createSimulation({ store, schema }: SimulationOptions): Promise<Simulation> {
  const world = await openWorld(store, teachingLabels);
  const packages: Packages = {
    async schema(name, version, base) {
      if (name === TEACHING_PACKAGE) return teachingSchema();
      const own = await schema?.(name, version);
      // A real run leaves its provider's schema behind, and a Terraform provider's is of other tokens.
      return base || (own && !own.terraform) ? own : ((await catalogued(name)) ?? own);
    },
    standIn,
    isDeployedAs: (type) => world.madeFor(type).size > 0,
  };
  const lacksSchema = (name: string) => packages.schema(name).then((found) => !found || found.advisory === true);
  const offeringStandIns = (monitor: Monitor, placeholders: boolean): Monitor => ({
    supportsFeature: async (id) =>
      id.startsWith(STAND_IN_FEATURE)
        ? lacksSchema(id.slice(STAND_IN_FEATURE.length))
        : id === SIMULATED_FEATURE || (id === PLACEHOLDERS_FEATURE && placeholders) || monitor.supportsFeature(id),
    registerPackage: (plugin) => monitor.registerPackage(plugin),
    registerResource: (request) => monitor.registerResource(request),
    registerResourceOutputs: (urn, outputs) => monitor.registerResourceOutputs(urn, outputs),
    readResource: (request) => monitor.readResource(request),
    invoke: (request) => monitor.invoke(request),
    call: (request) => monitor.call(request),
    log: (diagnostic) => monitor.log(diagnostic),
    registerCallback: monitor.registerCallback?.bind(monitor),
    finish: monitor.finish?.bind(monitor),
  });
  return {
    host: {
      async load(plugin, run) {
        const { name, version } = plugin.parameterization ?? plugin;
        return simulatedProvider(
          world,
          await packages.schema(name, version, plugin.parameterization && plugin),
          run.preview,
        );
      },
    },
    cloud: simulatedCloud(world, packages),
    packages,
    stamp: world.stamp,
    finishCalls: () => Promise.all(Array.from(world.underWay, (land) => land())),
    withStandIns:
      (program, placeholders = false) =>
      (monitor, run, signal) =>
        program(advising(offeringStandIns(monitor, placeholders), packages), run, signal),
  };
}
