// Pulumi's SDK runs as it is published. This gives it the modules that it cannot have in a browser.
import { standInSerialiser } from "../../../src/program/nodejs/sdk-patches.ts";
import type { RunSettings } from "../../protocol.ts";
import { addScript, readText } from "../disk.ts";
import { load, made } from "../modules/loader.ts";
import { SDK } from "../modules/resolve.ts";
import { absent } from "../node/absent.ts";
import { nodeCrypto } from "../node/crypto.ts";
import { PROJECT, placesIn, SandboxError } from "../problems.ts";
import type { LEFT_OUT } from "./left-out.ts";

export const sdkModule = <T>(name: string) => load(`/node_modules/${SDK}/${name}.js`) as T;

function serialisation(simulated: boolean) {
  if (simulated) return standInSerialiser((text) => String(nodeCrypto.hash("sha256", text)));
  function refuse(): never {
    const message =
      "A dynamic provider or a function that is deployed as code cannot be serialised in a browser. On a real stack, run the program through the gateway";
    throw new SandboxError("unsupported", message);
  }
  return { serializeFunction: refuse, serializeFunctionAsync: refuse };
}

/** The line that makes a resource, and not the `super` call of its class. */
function declaringPlace(lines: Map<string, string[]>) {
  const places = placesIn(new Error().stack);
  return places.find(({ file, line }) => {
    if (!lines.has(file)) lines.set(file, readText(`${PROJECT}/${file}`).split("\n"));
    return !/^\s*super\s*\(/.test(lines.get(file)?.[line - 1] ?? "");
  });
}

export function adaptSdk(
  grpc: object,
  { simulated, resources }: RunSettings,
  stop: (error: SandboxError) => never,
): void {
  const replacements: Record<(typeof LEFT_OUT)[number], object> = {
    "@grpc/grpc-js/index.js": grpc,
    "@opentelemetry/api/index.js": absent("@opentelemetry/api"),
    "@pulumi/pulumi/automation/index.js": absent("pulumi.automation"),
    "@pulumi/pulumi/provider/index.js": absent("pulumi.provider"),
    "@pulumi/pulumi/runtime/closure/serializeClosure.js": serialisation(simulated),
    "@pulumi/pulumi/runtime/closure/codePaths.js": { computeCodePaths: async () => new Map() },
  };
  for (const [name, exports] of Object.entries(replacements)) {
    addScript(`/node_modules/${name}`, "");
    made.set(`/node_modules/${name}`, () => exports);
  }
  sdkModule("index");

  // The SDK finds a resource's line only in V8's traces, and only behind a generated class.
  const registering = sdkModule<Record<string, (...args: unknown[]) => void>>("runtime/resource");
  const lines = new Map<string, string[]>();
  let declared = 0;
  for (const name of ["registerResource", "readResource"]) {
    const original = registering[name];
    registering[name] = (...args) => {
      if (declared++ > resources)
        stop(
          new SandboxError(
            "limit-exceeded",
            `The program declares more than the limit of ${resources} resources. Look for a loop that never ends`,
          ),
        );
      const place = declaringPlace(lines);
      // Both end with a position, a stack trace and a package.
      args.splice(-3, 2, place && { uri: place.file, line: place.line, column: 1 }, undefined);
      original?.(...args);
    };
  }
}
