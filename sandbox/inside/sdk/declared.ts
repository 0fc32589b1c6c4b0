// The line of each resource that a program declares. The SDK finds one only in V8's traces, and behind a generated class.
import type { Resource } from "@pulumi/pulumi";
import { cached } from "../../../src/model/cached.ts";
import type { Place } from "../../protocol.ts";
import { readText } from "../disk.ts";
import { progressed } from "../modules/probes.ts";
import { pause } from "../node/event-loop.ts";
import { throwIfExited } from "../node/process.ts";
import { PROJECT, placesIn, SandboxError } from "../problems.ts";
import { sdkModule } from "./adapt.ts";

type Functions = Record<string, (...args: unknown[]) => unknown>;

const lines = new Map<string, string[]>();
const declared: { readonly resource: Resource; readonly place: Place | undefined }[] = [];

/** The line that makes a resource, and not the `super` call of its class. */
const declaringPlace = () =>
  placesIn(new Error().stack).find(({ file, line }) => {
    const text = cached(lines, file, () => readText(`${PROJECT}/${file}`).split("\n"))[line - 1];
    return !/^\s*super\s*\(/.test(text ?? "");
  });

/** The SDK's own traces, three for each property, would take most of a large program's time. */
function skipTraces(): void {
  Object.assign(sdkModule<{ Resource: object }>("resource").Resource, { callsites: () => [] });
  const { getStore } = sdkModule<{ getStore(): { leakCandidates: Set<unknown> } }>("runtime/state");
  // All that is left of it is the count of promises that have not settled.
  const debuggablePromise = (promise: Promise<unknown>) => {
    const { leakCandidates } = getStore();
    const settle = () => leakCandidates.delete(promise);
    leakCandidates.add(promise);
    promise.then(settle, settle);
    // Two turns later, as from the SDK, so that resources are registered in the same order.
    return promise.then().then();
  };
  Object.assign(sdkModule<object>("runtime/debuggable"), { debuggablePromise });
}

export function watchDeclarations(limit: number, stop: (error: SandboxError) => never): void {
  skipTraces();
  const registering = sdkModule<Functions>("runtime/resource");
  const tooMany = `The program declares more than the limit of ${limit} resources. Look for a loop that never ends`;
  for (const name of ["registerResource", "readResource"]) {
    const original = registering[name];
    registering[name] = (...args) => {
      throwIfExited();
      // The first is the stack's own.
      if (declared.length > limit) stop(new SandboxError("limit-exceeded", tooMany));
      const place = declaringPlace();
      declared.push({ resource: args[0] as Resource, place });
      progressed();
      // Both end with a position, a stack trace and a package.
      args.splice(-3, 2, place && { uri: place.file, line: place.line, column: 1 }, undefined);
      return original?.(...args);
    };
  }
}

/** Where the resources that were never registered are declared. */
export async function unregistered(): Promise<Place[]> {
  const waiting = new Set(declared);
  for (const entry of declared) entry.resource.urn.apply(() => waiting.delete(entry));
  await pause();
  return [...waiting].flatMap(({ place }) => place ?? []);
}
