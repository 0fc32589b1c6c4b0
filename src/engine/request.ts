// What a host asks of the engine.
import type { EngineEvent } from "../model/events.ts";
import type { Snapshot } from "../model/resource.ts";
import type { DeploymentOptions, ImportEntry, RecoveryDecision } from "../model/run.ts";
import type { Properties } from "../model/values.ts";
import type { Environment } from "../ports/environment.ts";
import type { Journal } from "../ports/journal.ts";
import type { PolicyPack } from "../ports/policy.ts";
import type { Program } from "../ports/program.ts";
import type { ProviderHost } from "../ports/provider.ts";
import type { Redactor } from "../secrets/redactor.ts";

export const DEFAULT_PARALLEL = 32;

/** Every operation but a preview first settles the pending operations that can be settled without a decision. */
export type Operation =
  | { readonly kind: "update" }
  | { readonly kind: "refresh" }
  | { readonly kind: "destroy" }
  | { readonly kind: "import"; readonly imports: readonly ImportEntry[] }
  | { readonly kind: "recover"; readonly decisions: readonly RecoveryDecision[] };

export interface DeploymentRequest {
  readonly operation: Operation;
  /** An update needs one. A refresh and a destroy run it with `runProgram`. */
  readonly program?: Program | undefined;
  readonly organization?: string | undefined;
  readonly project: string;
  readonly stack: string;
  /** By full key, with secrets open in their envelopes. */
  readonly config: Properties;
  /** With secrets open in their envelopes. It must pass the integrity check. */
  readonly snapshot: Snapshot;
  /** Absent for a preview, which writes nothing. */
  readonly journal?: Journal | undefined;
  readonly providers: ProviderHost;
  /**
   * Present if the providers are far away, and there the calls that change nothing wait for one of `parallel` turns.
   * The engine then sends ahead, and calls this when it stops.
   */
  readonly dropQueued?: (() => void) | undefined;
  /** For a host that needs to know afterwards which secrets the run met. */
  readonly redactor?: Redactor | undefined;
  readonly policies?: readonly PolicyPack[] | undefined;
  /** The outputs of another stack, for stack references, or `undefined` if there is none by that name. */
  readonly lookUpStack?: ((name: string) => Promise<Properties | undefined>) | undefined;
  readonly options?: DeploymentOptions | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly onEvent?: ((event: EngineEvent) => void) | undefined;
  readonly environment?: Environment | undefined;
}
