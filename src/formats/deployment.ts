// A stack's state as `pulumi stack export` writes it, or as a file backend's checkpoint holds it.
import type { Snapshot } from "../model/resource.ts";
import { deepEqual, isObject, type Properties, type Value } from "../model/values.ts";
import { caseFolder, expected, list, listOf, Malformed, number, object, text, within } from "./codec.ts";
import { checkFeatures, featuresToDeclare, featuresUsed, featureWarnings } from "./features.ts";
import { readJson } from "./json.ts";
import { checkSize, MAX_FILE_BYTES, MAX_RESOURCES } from "./limits.ts";
import { readOperations, resourceCodec, upgradeResource, writeOperation } from "./resources.ts";
import { decodeText } from "./text.ts";
import { decodeValues, encodeValues } from "./values.ts";

const NEWEST_VERSION = 4;
/** The version of the `stackstep` object that stands beside Pulumi's fields. */
const OWN_VERSION = 1;
/** Pulumi accepts a manifest with no version if its magic is empty too. */
const BLANK_MANIFEST = { time: "0001-01-01T00:00:00Z", magic: "", version: "" };

const foldFile = caseFolder(["version", "features", "deployment", "checkpoint"]);
const foldCheckpoint = caseFolder(["stack", "config", "latest"]);
const foldDeployment = caseFolder(["manifest", "secrets_providers", "resources", "pending_operations"]);

export type SecretsProvider = Properties & { readonly type: string };

/** The rest of a file, kept only to be written again. It is plain JSON, so a store can hold it. */
export interface Carried {
  /** The top-level fields, but the deployment or checkpoint. */
  readonly file?: Properties | undefined;
  /** The deployment's fields, but the resources and operations that the snapshot holds. */
  readonly deployment?: Properties | undefined;
  /** A checkpoint's fields, but its deployment. */
  readonly checkpoint?: Properties | undefined;
  /** The features that the resources used. While they use the same, the file's version and features stay. */
  readonly used?: readonly string[] | undefined;
}

export interface DeploymentDocument {
  /** Ciphertexts are sealed secrets, and plaintext secrets are open ones. */
  readonly snapshot: Snapshot;
  readonly secretsProvider?: SecretsProvider | undefined;
  /** The simulation made it. Any other state with resources must be taken as real. */
  readonly simulated?: boolean | undefined;
  readonly carried?: Carried | undefined;
}

export interface ReadDeployment extends DeploymentDocument {
  readonly form: "export" | "checkpoint";
  /** Features that are only carried. Integrity is for the caller to check. */
  readonly warnings: readonly string[];
}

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

export interface WriteOptions {
  /** Write open secrets as plaintext. Without it they are refused, so seal them first. */
  readonly showSecrets?: boolean | undefined;
  /** "export" if absent. */
  readonly form?: "export" | "checkpoint" | undefined;
  /** The manifest's time, for a state that has changed. */
  readonly time?: string | undefined;
}

function versionFields({ snapshot, carried }: DeploymentDocument): Properties {
  const { version, features: declared, ...rest } = carried?.file ?? {};
  const used = featuresUsed(snapshot.resources);
  if (Number(version) >= 3 && deepEqual(used, carried?.used)) return carried?.file as Properties;
  const features = featuresToDeclare(Number(version) >= 4 ? listOf(text).read(declared) : [], used);
  return features.length > 0 ? { version: 4, features, ...rest } : { version: 3, ...rest };
}

/** The file as JSON data: version 3, or 4 where a feature needs it. */
export function toPulumiDeployment(document: DeploymentDocument, options: WriteOptions = {}): Properties {
  const { snapshot, secretsProvider, simulated, carried } = document;
  const { manifest, ...rest } = carried?.deployment ?? { manifest: BLANK_MANIFEST };
  const { time } = options;
  const deployment = {
    ...(time
      ? { manifest: { ...BLANK_MANIFEST, ...object.read(manifest), time } }
      : manifest !== undefined && { manifest }),
    ...(secretsProvider && { secrets_providers: secretsProvider }),
    ...rest,
    // After `rest`, which may hold an empty spelling of each.
    ...(secretsProvider && { secrets_providers: secretsProvider }),
    ...(snapshot.resources.length > 0 && { resources: listOf(resourceCodec).write(snapshot.resources) as Value }),
    ...(snapshot.pending.length > 0 && { pending_operations: snapshot.pending.map(writeOperation) }),
  };
  const asCheckpoint = options.form === "checkpoint";
  const checkpoint = carried?.checkpoint;
  const own = {
    ...(simulated && { simulated }),
    ...(!asCheckpoint && checkpoint && Object.values(checkpoint).some(Boolean) && { checkpoint }),
  };
  const file = {
    ...versionFields(document),
    ...(Object.keys(own).length > 0 && { stackstep: { version: OWN_VERSION, ...own } }),
    ...(asCheckpoint ? { checkpoint: { ...checkpoint, latest: deployment } } : { deployment }),
  };
  return encodeValues(file, options.showSecrets ? "show" : "refuse") as Properties;
}

export function writeDeployment(document: DeploymentDocument, options?: WriteOptions): string {
  const json = toPulumiDeployment(document, options);
  // Indentation must never be what takes a state past the size that can be read again.
  try {
    const indented = JSON.stringify(json, null, 4);
    if (indented.length < MAX_FILE_BYTES / 3) return `${indented}\n`;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  return `${JSON.stringify(json)}\n`;
}
