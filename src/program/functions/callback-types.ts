// The types of what a function program's hooks are told, and of the members that register hooks and transforms.
import type { HookRequest } from "../../ports/callbacks.ts";
import type { Fields, Hook, InvokeTransform, Transform } from "./option-types.ts";
import type { Input } from "./output-types.ts";

type Values = "newInputs" | "oldInputs" | "newOutputs" | "oldOutputs";

/** A value that is secret or unknown is an output. */
export type HookArguments = Omit<HookRequest, Values> & { readonly [K in Values]?: Fields | undefined };

export type ErrorHookArguments = HookArguments & {
  readonly failedOperation: "create" | "update" | "delete";
  /** The newest first. */
  readonly errors: readonly string[];
};

export interface CallbackContext {
  /** Applies to every resource of the stack but those that are only read. Give it before you declare any. */
  transform(transform: Transform): void;
  /** Applies to every invoke of the stack. Give it before you make any. */
  invokeTransform(transform: InvokeTransform): void;
  /**
   * Registers a function for the `hooks` option. A promise or an output that it returns is waited for. A replacement is
   * a create and a delete, and a component's `afterCreate` and `afterUpdate` run when it has given its outputs.
   */
  hook(
    name: string,
    run: (resource: HookArguments) => unknown,
    options?: { readonly onDryRun?: boolean | undefined; readonly ignoreErrors?: boolean | undefined },
  ): Hook;
  /** Registers a function for `hooks.onError`. If it gives true, the failed call is made again. */
  errorHook(name: string, run: (failure: ErrorHookArguments) => Input<boolean>): Hook;
}
