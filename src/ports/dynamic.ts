import type { Properties, Value } from "../model/values.ts";

export type DynamicMethod = "check" | "diff" | "create" | "read" | "update" | "delete";

/** A session is one configured instance of a provider: one run, one set of captured data. Secrets are in the clear. */
export type DynamicCall = { readonly session: string } & (
  | {
      readonly method: "configure";
      readonly captured: Value | undefined;
      readonly project: string;
      /** The stack's config, by full key. */
      readonly config: Properties;
    }
  | { readonly method: DynamicMethod; readonly args: readonly Value[] }
  | { readonly method: "close" }
);

export type DynamicAnswer =
  | { readonly status: "answered"; readonly result: Properties }
  /** The provider has no such method. */
  | { readonly status: "absent" }
  /** With `unknown`, a changing call may have taken effect. */
  | { readonly status: "failed"; readonly message: string; readonly unknown?: boolean | undefined }
  /** The object exists, but did not become healthy. */
  | {
      readonly status: "unhealthy";
      readonly id: string;
      readonly outputs: Properties;
      readonly reasons: readonly string[];
    };

/**
 * A provider that the host wrote inline, as `defineDynamicProvider` makes it. Its code stays on the page: `handle` is
 * all that the engine calls, with plain data both ways, and it rejects only if the page cannot be reached.
 */
export interface DynamicProvider {
  readonly name: string;
  readonly version: string;
  handle(call: DynamicCall): Promise<DynamicAnswer>;
}
