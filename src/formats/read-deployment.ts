// Reads a stack's state from Pulumi's file. It is apart from writing, since most pages never need it.
import { isObject, type Properties, type Value } from "../model/values.ts";
import { caseFolder, expected, list, listOf, Malformed, number, object, text, within } from "./codec.ts";
import { BLANK_MANIFEST, OWN_VERSION, type ReadDeployment } from "./deployment.ts";
import { checkFeatures, featuresToDeclare, featuresUsed, featureWarnings } from "./features.ts";
import { readJson } from "./json.ts";
import { checkSize, MAX_RESOURCES } from "./limits.ts";
import { readOperations, resourceCodec, upgradeResource } from "./resources.ts";
import { decodeText } from "./text.ts";
import { decodeValues } from "./values.ts";

const NEWEST_VERSION = 4;

const foldFile = caseFolder(["version", "features", "deployment", "checkpoint"]);
const foldCheckpoint = caseFolder(["stack", "config", "latest"]);
const foldDeployment = caseFolder(["manifest", "secrets_providers", "resources", "pending_operations"]);

function readVersion(file: Properties): number {
  if (file.deployment === undefined && file.checkpoint === undefined) {
    const cause =
      file.version === undefined && file.latest !== undefined
        ? "this checkpoint has no version, so it is older than version 1. Import it with Pulumi and export it again."
        : 'this is not a Pulumi state: it has neither "deployment" nor "checkpoint". `pulumi stack export` writes one.';
    throw new Malformed(cause);
  }
  return within("version", () => {
    const { version } = file;
    if (typeof version !== "number") return expected("a number", version);
    if (version > NEWEST_VERSION) {
      throw new Malformed(
        `${version} is newer than ${NEWEST_VERSION}, the newest that Stackstep reads`,
        "newer-format",
      );
    }
    if (version < 1 || !Number.isInteger(version)) throw new Malformed(`${version} is not a version of the format`);
    return version;
  });
}

function readBody(raw: Value | undefined, version: number) {
  const source = foldDeployment(object.read(raw));
  within("resources", () => {
    const { length } = list.read(source.resources);
    if (length > MAX_RESOURCES)
      throw new Malformed(`${length} are over the limit of ${MAX_RESOURCES}`, "limit-exceeded");
  });
  const { resources: rawResources, pending_operations: rawPending, secrets_providers: rawProvider, ...rest } = source;
  const resources = within("resources", () =>
    list.read(rawResources).map((item, key) => {
      const resource = within(key, () => resourceCodec.read(decodeValues(item, -2)));
      return { ...(version < 3 ? upgradeResource(resource) : resource), key };
    }),
  );
  const pending = within("pending_operations", () =>
    readOperations(list.read(decodeValues(rawPending ?? null, -4)), resources),
  );
  const provider = within("secrets_providers", () => object.read(decodeValues(rawProvider ?? null, 0)));
  const type = within("secrets_providers", () => within("type", () => text.read(provider.type)));
  within("manifest", () => object.read(rest.manifest));
  const deployment = {
    ...(version < 3 && { manifest: BLANK_MANIFEST }),
    ...(decodeValues(rest, -1) as Properties),
    // An empty list is kept as it was spelled.
    ...(resources.length === 0 && rawResources !== undefined && { resources: rawResources }),
    ...(pending.length === 0 && rawPending !== undefined && { pending_operations: rawPending }),
    ...(!type && rawProvider !== undefined && { secrets_providers: rawProvider }),
  };
  return { snapshot: { resources, pending }, secretsProvider: type ? { ...provider, type } : undefined, deployment };
}

function readOwnFields(raw: Value | undefined): Properties {
  const fields = object.read(raw);
  if (number.read(fields.version) <= OWN_VERSION) return fields;
  throw new Malformed("a newer Stackstep wrote this state", "newer-format");
}

function readDocument(json: Value): ReadDeployment {
  const source = isObject(json) ? foldFile(json) : expected("a Pulumi state, which is an object,", json);
  const version = readVersion(source);
  const declared = within("features", () => listOf(text).read(source.features));
  if (version >= 4) within("features", () => checkFeatures(declared));
  const { deployment: exported, checkpoint: rawCheckpoint, stackstep, ...rest } = source;
  if (exported !== undefined && rawCheckpoint !== undefined)
    throw new Malformed("it has a deployment and a checkpoint");
  const { latest, ...checkpoint } = within("checkpoint", () => foldCheckpoint(object.read(rawCheckpoint)));
  const form = exported === undefined ? "checkpoint" : "export";
  const { deployment, ...body } =
    form === "export"
      ? within("deployment", () => readBody(exported, version))
      : within("checkpoint", () => within("latest", () => readBody(latest, version)));
  const own = within("stackstep", () => readOwnFields(decodeValues(stackstep ?? null, -2)));
  const used = featuresUsed(body.snapshot.resources);
  const carried = {
    file: decodeValues(rest, -1) as Properties,
    deployment,
    checkpoint: (form === "export" ? own.checkpoint : within("checkpoint", () => decodeValues(checkpoint, -1))) as
      | Properties
      | undefined,
    used,
  };
  const warnings = featureWarnings(featuresToDeclare(version >= 4 ? declared : [], used));
  return { ...body, simulated: own.simulated === true, carried, form, warnings };
}

/** Reads versions 1 to 4. Each resource's key is its position. No secret is decrypted. */
export function readDeployment(input: string | Uint8Array, name = "The state"): ReadDeployment {
  checkSize(input.length, name);
  return readJson(decodeText(input, name), { name }, readDocument);
}
