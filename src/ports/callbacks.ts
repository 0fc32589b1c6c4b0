// The functions that a program lends to the engine: transforms and hooks.
import type { InvokeRequest, Registration } from "../model/goal.ts";
import type { Properties } from "../model/values.ts";

/** The options that a transform sees and may change. */
export type TransformOptions = Pick<
  Registration,
  | "additionalSecretOutputs"
  | "aliases"
  | "customTimeouts"
  | "deleteBeforeReplace"
  | "deletedWith"
  | "dependencies"
  | "hideDiffs"
  | "hooks"
  | "ignoreChanges"
  | "import"
  | "pluginDownloadURL"
  | "protect"
  | "provider"
  | "providers"
  | "replaceOnChanges"
  | "replaceWith"
  | "replacementTrigger"
  | "retainOnDelete"
  | "version"
>;

export type InvokeTransformOptions = Pick<InvokeRequest, "provider" | "version" | "pluginDownloadURL">;

/** What a transform gives back. Each part takes the place of the whole of the old one, and one that is absent stays. */
export interface Transformed<Options> {
  readonly inputs?: Properties | undefined;
  readonly options?: Options | undefined;
}

export interface TransformRequest {
  readonly type: string;
  readonly name: string;
  readonly custom: boolean;
  readonly parent?: string | undefined;
  /** May hold output values, which say what they depend on. */
  readonly inputs: Properties;
  readonly options: TransformOptions;
}

export interface InvokeTransformRequest {
  readonly token: string;
  readonly inputs: Properties;
  readonly options: InvokeTransformOptions;
}

export type HookOptions = TransformOptions & Pick<Registration, "parent">;

/** A create has nothing old, and a delete nothing new. Only a hook that runs afterwards has `newOutputs`. */
export interface HookRequest {
  readonly urn: string;
  /** Empty until the object is made. */
  readonly id: string;
  readonly name: string;
  readonly type: string;
  readonly newInputs?: Properties | undefined;
  readonly oldInputs?: Properties | undefined;
  readonly newOutputs?: Properties | undefined;
  readonly oldOutputs?: Properties | undefined;
  readonly newOptions?: HookOptions | undefined;
  readonly oldOptions?: HookOptions | undefined;
}

export interface ErrorHookRequest extends HookRequest {
  readonly failedOperation: "create" | "update" | "delete";
  /** The newest first. */
  readonly errors: readonly string[];
}

export type Callback =
  | {
      /** A stack's transform applies to every resource that is registered after it. */
      readonly kind: "transform" | "stack-transform";
      readonly run: (request: TransformRequest) => Promise<Transformed<TransformOptions> | undefined>;
    }
  | {
      readonly kind: "invoke-transform";
      readonly run: (request: InvokeTransformRequest) => Promise<Transformed<InvokeTransformOptions> | undefined>;
    }
  | {
      readonly kind: "hook";
      readonly name: string;
      /** It runs in previews too. */
      readonly onDryRun?: boolean | undefined;
      /** Its failure is only a warning. */
      readonly ignoreErrors?: boolean | undefined;
      readonly run: (request: HookRequest) => Promise<void>;
    }
  | {
      readonly kind: "error-hook";
      readonly name: string;
      /** Resolves to whether the call should be made again. */
      readonly run: (request: ErrorHookRequest) => Promise<boolean>;
    };
