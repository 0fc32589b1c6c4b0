// A stack's state as `pulumi stack export` writes it, or as a file backend's checkpoint holds it.
import type { Snapshot } from "../model/resource.ts";
import { deepEqual, type Properties, type Value } from "../model/values.ts";
import { listOf, object, text } from "./codec.ts";
import { featuresToDeclare, featuresUsed } from "./features.ts";
import { MAX_FILE_BYTES } from "./limits.ts";
import { resourceCodec, writeOperation } from "./resources.ts";
import { encodeValues } from "./values.ts";

/** The version of the `stackstep` object that stands beside Pulumi's fields. */
export const OWN_VERSION = 1;
/** Pulumi accepts a manifest with no version if its magic is empty too. */
export const BLANK_MANIFEST = { time: "0001-01-01T00:00:00Z", magic: "", version: "" };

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
