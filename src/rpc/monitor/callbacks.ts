// A program's `pulumirpc.Callbacks`, as the functions that the monitor port takes.
import {
  create,
  type DescMessage,
  fromBinary,
  type JsonObject,
  type MessageInitShape,
  toBinary,
} from "@bufbuild/protobuf";
import type { Properties } from "../../model/values.ts";
import type { Callback, HookOptions, HookRequest, TransformOptions } from "../../ports/callbacks.ts";
import * as wire from "../gen/pulumirpc/callback_pb.ts";
import { binaryOptions, toStruct } from "../wire.ts";
import { fromOptions, toOptions } from "./registration.ts";

/**
 * Makes a call to `pulumirpc.Callbacks.Invoke` in the caller. `request` and the result are the bytes inside that call's
 * messages. It rejects with the callback's own error message.
 */
export type InvokeCallback = (target: string, token: string, request: Uint8Array) => Promise<Uint8Array>;

type Run<Kind> = (Callback & { readonly kind: Kind })["run"];

const structOf = (properties: Properties | undefined) => properties && toStruct(properties);
const optionsOf = (options: HookOptions | undefined) => options && toOptions(options);

const toHookRequest = ({ urn, id, name, type, ...request }: HookRequest) => ({
  ...{ urn, id, name, type },
  newInputs: structOf(request.newInputs),
  oldInputs: structOf(request.oldInputs),
  oldOutputs: structOf(request.oldOutputs),
  newOptions: optionsOf(request.newOptions),
  oldOptions: optionsOf(request.oldOptions),
});

/** The Node SDK shows a transform `false` where the option is not set, which would override the provider's order. */
const keepingOrder = (shown: TransformOptions, given: TransformOptions): TransformOptions =>
  shown.deleteBeforeReplace === undefined && !given.deleteBeforeReplace
    ? { ...given, deleteBeforeReplace: undefined }
    : given;

/** `values` reads what a transform gives back. SDKs drop the hashes of assets. */
export function callbacksOver(invoke: InvokeCallback, values: (struct: JsonObject) => Promise<Properties>) {
  async function call<I extends DescMessage, O extends DescMessage>(
    callback: wire.Callback | undefined,
    [input, output]: [I, O],
    request: MessageInitShape<I>,
  ) {
    const { target = "", token = "" } = callback ?? {};
    return fromBinary(output, await invoke(target, token, toBinary(input, create(input, request))), binaryOptions);
  }

  return {
    transform:
      (callback: wire.Callback): Run<"transform"> =>
      async ({ inputs, options, ...identity }) => {
        const request = { ...identity, properties: toStruct(inputs), options: toOptions(options) };
        const answer = await call(callback, [wire.TransformRequestSchema, wire.TransformResponseSchema], request);
        return {
          inputs: answer.properties && (await values(answer.properties)),
          options: answer.options && keepingOrder(options, fromOptions(answer.options)),
        };
      },

    invokeTransform:
      (callback: wire.Callback): Run<"invoke-transform"> =>
      async ({ token, inputs, options: { provider, version, pluginDownloadURL: pluginDownloadUrl } }) => {
        const { args, options } = await call(
          callback,
          [wire.TransformInvokeRequestSchema, wire.TransformInvokeResponseSchema],
          { token, args: toStruct(inputs), options: { provider, version, pluginDownloadUrl } },
        );
        return {
          inputs: args && (await values(args)),
          options: options && {
            provider: options.provider || undefined,
            version: options.version || undefined,
            pluginDownloadURL: options.pluginDownloadUrl || undefined,
          },
        };
      },

    hook:
      (callback: wire.Callback | undefined): Run<"hook"> =>
      async (given) => {
        const request = { ...toHookRequest(given), newOutputs: structOf(given.newOutputs) };
        const { error } = await call(
          callback,
          [wire.ResourceHookRequestSchema, wire.ResourceHookResponseSchema],
          request,
        );
        if (error) throw new Error(error);
      },

    errorHook:
      (callback: wire.Callback | undefined): Run<"error-hook"> =>
      async (given) => {
        const request = { ...toHookRequest(given), failedOperation: given.failedOperation, errors: [...given.errors] };
        const { error, retry } = await call(
          callback,
          [wire.ErrorHookRequestSchema, wire.ErrorHookResponseSchema],
          request,
        );
        if (error) throw new Error(error);
        return retry;
      },
  };
}
