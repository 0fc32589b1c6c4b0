// Pulumi's services for a program that has no gRPC: each call is a method's path and an encoded message.
import { create, type DescMethod, type DescService, fromBinary, toBinary } from "@bufbuild/protobuf";
import { Code, ConnectError, type ConnectRouter } from "@connectrpc/connect";
import { binaryOptions } from "../wire.ts";

/** An encoded answer, or a gRPC status. */
export type CallOutcome = { readonly response: Uint8Array } | { readonly code: number; readonly details: string };

type Handler = (request: never) => unknown;

/** `route` is what a gRPC server would be given. Its handlers get no context, and only unary methods are served. */
export function serveBytes(route: (router: ConnectRouter) => void) {
  const methods = new Map<string, readonly [DescMethod, Handler | undefined]>();
  const service = ({ typeName, methods: declared }: DescService, handlers: Record<string, Handler>) => {
    for (const method of declared) methods.set(`/${typeName}/${method.name}`, [method, handlers[method.localName]]);
  };
  route({ service } as unknown as ConnectRouter);

  /** `seen` gets the decoded request first. */
  return async (path: string, bytes: Uint8Array, seen?: (request: object) => void): Promise<CallOutcome> => {
    try {
      const [method, handle] = methods.get(path) ?? [];
      if (!method || !handle) throw new ConnectError(`${path} is not served`, Code.Unimplemented);
      const request = fromBinary(method.input, bytes, binaryOptions);
      seen?.(request);
      const answer = (await handle(request as never)) as never;
      return { response: toBinary(method.output, create(method.output, answer)) };
    } catch (error) {
      const { code, rawMessage } = ConnectError.from(error);
      return { code, details: rawMessage };
    }
  };
}
