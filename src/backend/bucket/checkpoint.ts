// A stack's checkpoint: the one file that Pulumi reads its state from.
import { type ReadDeployment, writeDeployment } from "../../formats/deployment.ts";
import { packed, unpacked } from "../../formats/gzip.ts";
import { readDeployment } from "../../formats/read-deployment.ts";
import { StackstepError } from "../../model/errors.ts";
import type { ListedBlob } from "../../ports/blobs.ts";
import { hasSealedSecrets, openSecrets, openSnapshot, sealSecrets } from "../../secrets/crypter.ts";
import { stackGone } from "../errors.ts";
import type { State } from "../port.ts";
import { lacksKey, type StackKey } from "./keys.ts";
import type { Layout } from "./layout.ts";
import type { Place } from "./place.ts";
import type { Reader } from "./read-ahead.ts";
import { digestOf } from "./records.ts";

export interface Checkpoint {
  readonly key: string;
  readonly etag: string;
  /** Of its bytes. An etag may change when a bucket is copied, and this does not. */
  readonly digest: string;
  readonly document: ReadDeployment;
}

export async function documentIn(bytes: Uint8Array, key: string): Promise<ReadDeployment> {
  if (key.endsWith(".zst")) {
    const remedy = "Have Pulumi write it again without PULUMI_DIY_BACKEND_ZSTD";
    throw new StackstepError("unsupported", `${key} is compressed with zstd, which Stackstep cannot read. ${remedy}`);
  }
  return readDeployment(await unpacked(bytes, key), key);
}

/** Where there is a plain one and a compressed one, Pulumi takes the newer. */
export async function newestCheckpoint(blobs: Reader, at: Layout): Promise<ListedBlob[]> {
  const names = ["", ".gz", ".zst"].map((ending) => at.checkpoint + ending);
  const listed = (await blobs.list(at.checkpoint)).blobs.filter(({ key }) => names.includes(key));
  return listed.sort((a, b) => a.modified - b.modified).slice(-1);
}

export async function findCheckpoint({ recent, at, read }: Place): Promise<Checkpoint | undefined> {
  const newest = await newestCheckpoint(recent, at);
  const [checkpoint] = await read("checkpoint", newest, async (bytes, { key, etag }) => {
    return { key, etag, digest: await digestOf(bytes), document: await documentIn(bytes, key) };
  });
  return checkpoint;
}

export async function requireCheckpoint(place: Place): Promise<Checkpoint> {
  const checkpoint = await findCheckpoint(place);
  if (checkpoint) return checkpoint;
  throw stackGone(place.ref);
}

/** Fails for a caller whose passphrase is no longer the stack's. */
export const currentKey = async (place: Place): Promise<StackKey | undefined> =>
  place.keys.current((await requireCheckpoint(place)).document.secretsProvider);

/** `undefined` if the caller has the stack's key, and `opening` needs one that the stack had earlier. */
export const unlessKeyIsGone = <T>(place: Place, opening: Promise<T>): Promise<T | undefined> =>
  opening.catch(async (error) => {
    const provider = lacksKey(error) && (await requireCheckpoint(place)).document.secretsProvider;
    if (!provider) throw error;
    await place.keys.current(provider);
    return undefined;
  });

export const keyIsGone = (what: string, remedy: string) =>
  new StackstepError(
    "conflict",
    `${what} is under a key that the stack had before Pulumi changed it or made the stack again. ${remedy}`,
  );

const opened = new WeakMap<ReadDeployment, State>();

/** With its secrets open. A document is opened once, as each place reads its own. */
export async function stateIn({ keys }: Place, document: ReadDeployment): Promise<State> {
  const known = opened.get(document);
  if (known) return known;
  let { snapshot, carried: rest } = document;
  const { secretsProvider } = document;
  if (hasSealedSecrets(snapshot)) {
    const crypter = await keys.any(secretsProvider ?? { type: "unnamed" });
    [snapshot, rest] = [await openSnapshot(snapshot, crypter), await openSecrets(rest, crypter)];
  }
  const state = { snapshot, carried: { secretsProvider, rest } };
  opened.set(document, state);
  return state;
}

interface Target {
  /** Where it will lie, which says whether it is compressed. */
  readonly key: string;
  readonly project: string;
  readonly stack: string;
  readonly simulated: boolean | undefined;
}

/** It holds the time, so no two are alike: one who still has the etag of the last can write no more. */
export async function checkpointBytes(state: State, target: Target, key: StackKey | undefined): Promise<Uint8Array> {
  const { snapshot, carried } = state;
  const checkpoint = { ...carried?.rest?.checkpoint, stack: `organization/${target.project}/${target.stack}` };
  const open = { snapshot, carried: { ...carried?.rest, checkpoint } };
  const document = key ? await sealSecrets(open, key.crypter) : open;
  const text = writeDeployment(
    { ...document, secretsProvider: key?.provider, simulated: target.simulated },
    { form: "checkpoint", time: new Date().toISOString() },
  );
  return bytesFor(target.key, text);
}

/** Compressed if the key says so. */
export async function bytesFor(key: string, text: string): Promise<Uint8Array> {
  const bytes = new TextEncoder().encode(text);
  return key.endsWith(".gz") ? packed(bytes) : bytes;
}
