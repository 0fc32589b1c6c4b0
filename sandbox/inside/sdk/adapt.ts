// Pulumi's SDK runs as it is published. This gives it the modules that it cannot have in a browser.
import {
  CHART_OBJECT,
  COMPLETE,
  fillMissingObjects,
  settleAbsentOutputs,
  standInSerialiser,
} from "../../../src/program/nodejs/sdk-patches.ts";
import { addScript } from "../disk.ts";
import { load, made, patches } from "../modules/loader.ts";
import { SDK } from "../modules/resolve.ts";
import { absent } from "../node/absent.ts";
import { nodeCrypto } from "../node/crypto.ts";
import { SandboxError } from "../problems.ts";
import type { LEFT_OUT } from "./left-out.ts";
import { watchSecrets } from "./secrets.ts";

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

export function adaptSdk(grpc: object, simulated: boolean): void {
  const replacements: Record<(typeof LEFT_OUT)[number], object> = {
    "@grpc/grpc-js/index.js": grpc,
    "@opentelemetry/api/index.js": absent("@opentelemetry/api"),
    "@pulumi/pulumi/automation/index.js": absent("pulumi.automation"),
    "@pulumi/pulumi/provider/index.js": absent("pulumi.provider"),
    "@pulumi/pulumi/runtime/closure/serializeClosure.js": serialisation(simulated),
    "@pulumi/pulumi/runtime/closure/codePaths.js": { computeCodePaths: async () => new Map() },
  };
  for (const [name, exports] of Object.entries(replacements)) {
    // The SDK's libraries go inside it, since a project may have the real ones.
    const file = `/node_modules/${name.startsWith(SDK) ? name : `${SDK}/node_modules/${name}`}`;
    addScript(file, "");
    made.set(file, () => exports);
  }
  watchSecrets(sdkModule("index"), sdkModule<{ Config: { prototype: never } }>("config").Config.prototype);
  if (!simulated) return;
  settleAbsentOutputs(sdkModule("runtime/rpc"), COMPLETE);
  patches.set("kubernetes/yaml/yaml.js", (yaml) => fillMissingObjects(yaml, sdkModule("index"), CHART_OBJECT));
}
