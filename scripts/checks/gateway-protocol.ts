// The ports' values cross to a gateway unconverted, so the type check fails here if they differ from the protocol's.
// To change one, declare a new version, and convert in src/rpc/gateway for sessions of the older.
import type * as v1 from "../../proto/stackstep/gateway/v1/calls.ts";
import type * as v2 from "../../proto/stackstep/gateway/v2/calls.ts";
import type { ErrorCode } from "../../src/model/errors.ts";
import type { PolicyPack } from "../../src/ports/policy.ts";
import type { Monitor } from "../../src/ports/program.ts";
import type { Provider } from "../../src/ports/provider.ts";
import type * as ours from "../../src/rpc/gateway/methods.ts";

/** A type as JSON sees it. Each field is boxed and required, so that an optional one cannot come or go unnoticed. */
type Shape<T> = [ErrorCode] extends [T]
  ? [T] extends [string | undefined]
    ? string | Exclude<T, string>
    : Fields<T>
  : Fields<T>;

type Fields<T> = T extends (...args: infer A) => infer R
  ? { args: { [K in keyof A]: Shape<A[K]> }; result: Shape<Awaited<R>> }
  : T extends readonly (infer Item)[]
    ? { list: Shape<Item> }
    : T extends object
      ? { [K in keyof Required<T>]: { field: Shape<T[K]> } }
      : T;

type Same<A, B> = [Shape<A>, Shape<B>] extends [Shape<B>, Shape<A>] ? true : false;
type Holds<T extends true> = T;

/** The monitor and the run do not cross with each call. */
type RequestOnly<T> = {
  [K in keyof T]: T[K] extends (request: infer A, ...rest: never[]) => infer R ? (request: A) => R : never;
};

export type Checks = [
  Holds<Same<v2.GatewayCalls, ours.GatewayMethods>>,
  Holds<Same<v2.ClientCalls, ours.ClientMethods>>,
  Holds<Same<v1.ProviderCalls, Pick<Required<Provider>, ours.ProviderMethod>>>,
  Holds<Same<v1.ComponentCalls, RequestOnly<Pick<Required<Provider>, "construct" | "call">>>>,
  Holds<Same<v1.PolicyCalls, Pick<Required<PolicyPack>, ours.PolicyMethod>>>,
  Holds<Same<v1.MonitorCalls, Pick<Monitor, ours.MonitorMethod>>>,
];
