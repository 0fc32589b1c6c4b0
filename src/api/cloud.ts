import type { Properties } from "../model/values.ts";

export interface SimulatedObject {
  readonly id: string;
  readonly type: string;
  /** The resource that made it, if one did. */
  readonly urn?: string | undefined;
  readonly inputs: Properties;
  readonly outputs: Properties;
}

/** Makes matching calls slow, or makes them fail. */
export interface Fault {
  /** Create, update and delete if absent. */
  readonly method?: "check" | "diff" | "create" | "read" | "update" | "delete" | "invoke" | undefined;
  /** A resource's name, type or URN. Every resource if absent. */
  readonly resource?: string | undefined;
  readonly delayMs?: number | undefined;
  /** "error" changes nothing, "unhealthy" makes the object and then fails, "lost" does the work and loses the answer. */
  readonly fail?: "error" | "unhealthy" | "lost" | undefined;
  /** How many calls it affects. All if absent. */
  readonly times?: number | undefined;
}

export interface SimulationSettings {
  readonly faults?: readonly Fault[] | undefined;
  /** By type: the properties that replace it, whatever a schema or the catalogue says. */
  readonly replaceOn?: Readonly<Record<string, readonly string[]>> | undefined;
}

/** A simulated stack's cloud, reached behind the engine's back. On a real stack each call fails with "wrong-mode". */
export interface SimulatedCloud {
  list(options?: { readonly showSecrets?: boolean }): Promise<SimulatedObject[]>;
  /** Adds an object, as if made by hand, or puts it in the place of the one with its ID. */
  put(object: Omit<SimulatedObject, "outputs"> & { readonly outputs?: Properties }): Promise<void>;
  /** Sets the given properties; `null` removes one. */
  change(id: string, properties: Properties): Promise<void>;
  remove(id: string): Promise<void>;
  settings(): Promise<SimulationSettings>;
  /** Changes the settings that are given. */
  configure(settings: SimulationSettings): Promise<void>;
}
