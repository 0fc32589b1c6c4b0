// The bucket as one user may reach it: only the files of stacks, and each by what that user may do to its stack.
import type { StackRef } from "../../../api/stack.ts";
import { documentIn, newestCheckpoint } from "../../../backend/bucket/checkpoint.ts";
import { layoutOf, META, META_TEXT, ownerOf } from "../../../backend/bucket/layout.ts";
import { holderIn } from "../../../backend/bucket/lease.ts";
import { labelOf } from "../../../backend/errors.ts";
import { StackstepError } from "../../../model/errors.ts";
import { isObject } from "../../../model/values.ts";
import type { BlobStore, Bucket, Condition } from "../../../ports/blobs.ts";
import type { Permissions, StackAction } from "../permissions.ts";

/** Whose a key is goes by its text, so that text must have no second reading. */
const AMBIGUOUS = /(^|\/)\.{0,2}(\/|$)|[\\\p{Cc}]/u;

const refusal = (message: string) => new StackstepError("unauthorized", message);

function stackOf(key: string) {
  const owner = AMBIGUOUS.test(key) ? undefined : ownerOf(key);
  if (owner) return owner;
  throw refusal(`The gateway serves only the files of stacks, and ${JSON.stringify(key)} is none`);
}

/** History is only added to, and a stack's key stays, unless someone administers it. */
function actionToWrite(key: string, stack: StackRef, condition: Condition | undefined): StackAction {
  const at = layoutOf(stack);
  const isHistory = key.startsWith(at.history) || key.startsWith(at.updates);
  return key.startsWith(at.formerKeys) || (isHistory && !(condition && "ifAbsent" in condition))
    ? "administer"
    : "change";
}

/** A run clears away only what runs leave. */
function actionToRemove(key: string, stack: StackRef): StackAction {
  const { locks, runs, cloud, lateOutcomes, calls, orphans } = layoutOf(stack);
  return [locks, runs, cloud, lateOutcomes, calls, orphans].some((at) => key.startsWith(at)) ? "change" : "administer";
}

export function guardedBlobs(blobs: BlobStore, permissions: Permissions): BlobStore {
  return {
    async get(key) {
      if (key !== META) await permissions.require(stackOf(key), "read");
      return blobs.get(key);
    },

    async put(key, bytes, condition) {
      if (key === META) return blobs.put(META, new TextEncoder().encode(META_TEXT), { ifAbsent: true });
      const stack = stackOf(key);
      await permissions.require(stack, actionToWrite(key, stack, condition));
      const holder = stack.part === "locks" ? await holderIn(bytes, key) : undefined;
      if (holder !== undefined && holder !== permissions.user)
        throw refusal(`${permissions.user} may not lock ${labelOf(stack)} in another's name`);
      return blobs.put(key, bytes, condition);
    },

    async list(prefix) {
      if (!prefix.startsWith(".pulumi/") || AMBIGUOUS.test(`${prefix}x`))
        throw refusal(`The gateway lists only the files of stacks, and ${JSON.stringify(prefix)} begins none`);
      // An empty listing would say that there is no such stack.
      const named = ownerOf(prefix);
      if (named) await permissions.require(named, "read");
      const { blobs: all, now } = await blobs.list(prefix);
      const owners = all.map(({ key }) => ownerOf(key));
      const visible = await Promise.all(owners.map((owner) => owner && permissions.allows(owner, "read")));
      return { blobs: all.filter((_, i) => visible[i]), now };
    },

    async remove(key) {
      const stack = stackOf(key);
      const action = actionToRemove(key, stack);
      // Whoever makes a stack clears away what an earlier one by that name has left.
      const isLeftOver = async () => (await newestCheckpoint(blobs, layoutOf(stack))).length === 0;
      if (!(await permissions.allows(stack, action)))
        await permissions.require(stack, action === "administer" && (await isLeftOver()) ? "change" : action);
      return blobs.remove(key);
    },
  };
}

/** The gateway's credentials may decrypt far more than this user's stacks, so the checkpoint says which key is meant. */
export async function unwrapFor(
  bucket: Bucket,
  permissions: Permissions,
  stack: StackRef,
  key: { readonly url: string; readonly encryptedKey: Uint8Array },
): Promise<Uint8Array> {
  const at = layoutOf(stack);
  await permissions.require(stack, "read");
  const [listed] = await newestCheckpoint(bucket.blobs, at);
  const blob = listed && (await bucket.blobs.get(listed.key));
  const named = listed && blob && (await documentIn(blob.bytes, listed.key)).secretsProvider?.state;
  const { url, encryptedkey } = isObject(named) ? named : {};
  if (url !== key.url || !Buffer.from(String(encryptedkey), "base64").equals(key.encryptedKey))
    throw refusal(`The checkpoint of ${labelOf(stack)} does not name that key`);
  if (bucket.unwrapKey) return bucket.unwrapKey(key, stack);
  throw new StackstepError("passphrase-required", "The gateway cannot unwrap it. Give unwrapKey");
}
