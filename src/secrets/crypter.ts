import { messageOf, StackstepError } from "../model/errors.ts";
import type { ResourceState, Snapshot } from "../model/resource.ts";
import {
  contains,
  containsSecret,
  isOutputValue,
  isSealedSecret,
  isSecret,
  mapChildren,
  type Properties,
  SECRET,
  type SealedSecret,
  type Secret,
  SIGNATURE,
  type Value,
} from "../model/values.ts";
import { collapseOutput, fromPlaintext, toPlaintext } from "./plaintext.ts";

export interface Crypter {
  encrypt(text: string): Promise<string>;
  decrypt(ciphertext: string): Promise<string>;
}

/** Finds, converts all at once, and puts in place. What holds no match is shared with `root`, and not copied. */
export async function convertAll<T>(
  root: T,
  matches: (value: Value) => boolean,
  convert: (value: Value) => Promise<Value>,
) {
  const found = new Set<Value>();
  const find = (value: Value): void => {
    if (typeof value !== "object" || value === null) return;
    if (matches(value)) found.add(value);
    else for (const child of Array.isArray(value) ? value : Object.values(value)) find(child);
  };
  find(root as Value);
  if (found.size === 0) return root;
  const converted = new Map(await Promise.all(Array.from(found, async (old) => [old, await convert(old)] as const)));
  const put = (value: Value): Value =>
    typeof value === "object" ? (converted.get(value) ?? mapChildren(value, put)) : value;
  return put(root as Value) as T;
}

/** A secret that has not changed keeps its ciphertext, which spares the work and keeps a state's diffs small. */
const sealedForms = new WeakMap<Crypter, WeakMap<object, Value>>();
function sealedFormsOf(crypter: Crypter): WeakMap<object, Value> {
  if (!sealedForms.has(crypter)) sealedForms.set(crypter, new WeakMap());
  return sealedForms.get(crypter) as WeakMap<object, Value>;
}

const isOpen = (value: Value) => isSecret(value) || (isOutputValue(value) && value.secret === true);

/** Encrypts each open secret in any plain data: a value, a journal entry, a plan. Sealed ones stay as they are. */
export function sealSecrets<T>(data: T, crypter: Crypter): Promise<T> {
  const known = sealedFormsOf(crypter);
  return convertAll(data, isOpen, async (value) => {
    const open = collapseOutput(value) as Secret;
    const sealed = known.get(open) ?? {
      [SIGNATURE]: SECRET,
      ciphertext: await crypter.encrypt(toPlaintext(open, "ciphertext")),
    };
    known.set(open, sealed);
    return sealed;
  });
}

/** Decrypts each sealed secret in any plain data. */
export function openSecrets<T>(data: T, crypter: Crypter): Promise<T> {
  const known = sealedFormsOf(crypter);
  return convertAll(data, isSealedSecret, async (sealed) => {
    const open = fromPlaintext(await crypter.decrypt((sealed as SealedSecret).ciphertext));
    known.set(open, sealed);
    return open;
  });
}

export const hasOpenSecrets = (data: unknown): boolean => contains(data as Value, isOpen);
export const hasSealedSecrets = (data: unknown): boolean => contains(data as Value, isSealedSecret);
export const hasSecrets = (data: unknown): boolean => containsSecret(data as Properties);

/** A secret that does not open is an error that names its resource. */
export async function openSnapshot(snapshot: Snapshot, crypter: Crypter): Promise<Snapshot> {
  try {
    return await openSecrets(snapshot, crypter);
  } catch (error) {
    const resources: ResourceState[] = [...snapshot.resources, ...snapshot.pending.map(({ resource }) => resource)];
    for (const resource of resources) {
      await openSecrets(resource, crypter).catch((cause) => {
        const code = cause instanceof StackstepError ? cause.code : "invalid-file";
        throw new StackstepError(code, `${resource.urn}: ${messageOf(cause)}`, { urn: resource.urn });
      });
    }
    throw error;
  }
}
