// A dynamic provider as its author writes it. The methods are those of Pulumi's `dynamic.ResourceProvider`.
import type { CheckFailure } from "../../model/goal.ts";
import type { DynamicProvider } from "../../ports/dynamic.ts";
import type { Input } from "./output-types.ts";

type Awaitable<T> = T | Promise<T>;

/** The stack's config, with secrets in the clear. A key with no namespace is the project's. */
export interface DynamicConfig {
  get(key: string): string | undefined;
  require(key: string): string;
}

/**
 * To report an object that exists but is unhealthy, `create` or `update` throws an error with its `id`, and with
 * `properties` and `reasons` if there are any. A `fetch` that fails, or an error with the code "outcome-unknown", leaves
 * a changing call pending. Any other error means that nothing changed.
 */
export interface DynamicMethods<Inputs, Outputs> {
  /** Called once in each run, before any other method. */
  configure?(request: { readonly config: DynamicConfig }): Awaitable<void>;
  /** Without it, the inputs pass as they are. */
  check?(
    olds: Partial<Inputs>,
    news: Inputs,
  ): Awaitable<{ readonly inputs?: Inputs; readonly failures?: readonly CheckFailure[] }>;
  /** Without it, or without `changes`, any change of an input is an update. */
  diff?(
    id: string,
    olds: Outputs,
    news: Inputs,
  ): Awaitable<{
    readonly changes?: boolean;
    readonly replaces?: readonly string[];
    readonly stables?: readonly string[];
    readonly deleteBeforeReplace?: boolean;
  }>;
  create(inputs: Inputs): Awaitable<{ readonly id: string; readonly outs?: Outputs }>;
  /** An answer with no `id` says that the object is gone. Without the method, the state stays as it is. */
  read?(
    id: string,
    props: Outputs,
  ): Awaitable<{ readonly id?: string; readonly props?: Outputs; readonly inputs?: Inputs } | undefined>;
  /** `outs` takes the place of all the outputs. Without the method, an update leaves none. */
  update?(id: string, olds: Outputs, news: Inputs): Awaitable<{ readonly outs?: Outputs } | undefined>;
  /** Without it, the resource is only forgotten. */
  delete?(id: string, props: Outputs): Awaitable<void>;
}

export interface DynamicIdentity {
  readonly name: string;
  readonly version: string;
  /** `false` leaves `__provider` readable in the state, unless the captured data holds a secret. */
  readonly secret?: boolean | undefined;
}

/** What `dynamic` takes: a provider, with the data that it captures. */
export interface DynamicBinding<Inputs, Outputs> extends DynamicIdentity {
  readonly captured?: unknown;
  /** Never set. It carries the types. */
  readonly types?: { readonly inputs: Inputs; readonly outputs: Outputs };
}

export interface DefinedDynamicProvider<Inputs, Outputs, Captured>
  extends DynamicProvider,
    DynamicBinding<Inputs, Outputs> {
  /** The provider with data of the program's, which the state keeps for it in place of a closure. */
  capturing(data: Input<Captured>): DynamicBinding<Inputs, Outputs>;
}
