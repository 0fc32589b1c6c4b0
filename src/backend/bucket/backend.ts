// The backend port on a team's bucket, in the layout of Pulumi's own self-managed backend.
import type { StackRef } from "../../api/stack.ts";
import { decodeText } from "../../formats/text.ts";
import { hasCode, StackstepError } from "../../model/errors.ts";
import { once } from "../../model/once.ts";
import { EMPTY_SNAPSHOT, outputsOf } from "../../model/resource.ts";
import type { Bucket } from "../../ports/blobs.ts";
import { hasSealedSecrets } from "../../secrets/crypter.ts";
import { labelOf, noSuchStack, requireMode } from "../errors.ts";
import type { Access, Backend, BackendContext, StackInfo } from "../port.ts";
import { referredStacks } from "../references.ts";
import { checkpointBytes, findCheckpoint } from "./checkpoint.ts";
import { lacksKey } from "./keys.ts";
import { deliverOutcomes } from "./late-outcomes.ts";
import { isStorable, META, META_TEXT, ownerOf, STACKS } from "./layout.ts";
import { Lease } from "./lease.ts";
import { type Place, placeOf } from "./place.ts";
import { inParallel, isUnreadable, keysUnder } from "./records.ts";
import { clearName, removeFiles } from "./rename.ts";
import { requireConfigKey } from "./settings.ts";
import { describe, modeOf, type Shared, storedStack } from "./stored-stack.ts";
import { takeOver } from "./take-over.ts";

const RETRY_MS = 2000;

/** Resolves to whether the bucket has its `meta.yaml` yet. */
export async function checkLayout({ blobs }: Bucket): Promise<boolean> {
  const meta = await blobs.get(META);
  const version = meta && Number(/^\W*version\W+(\d+)/m.exec(decodeText(meta.bytes, META))?.[1]);
  if (Number.isNaN(version))
    throw new StackstepError("storage-failed", `${META} in the bucket is damaged: it gives no version`);
  if (version && version > 1)
    throw new StackstepError(
      "newer-format",
      `${META} gives version ${version} of Pulumi's layout, and Stackstep reads 1`,
    );
  const isLegacy = meta
    ? version === 0
    : (await keysUnder(blobs, STACKS)).some((key) => /^[^/]+\.json(\.gz)?$/.test(key.slice(STACKS.length)));
  if (isLegacy)
    throw new StackstepError(
      "unsupported",
      "The bucket has Pulumi's older layout, with no projects. Run `pulumi state upgrade` on it",
    );
  return meta !== undefined;
}

export function bucketBackend(bucket: Bucket, context: BackendContext): Backend {
  const { blobs } = bucket;
  const ready = once(() => checkLayout(bucket));
  /** The places whose keys this engine holds, and those that it has only listed. */
  const [opened, listed] = [new Map<string, Place>(), new Map<string, Place>()];
  const retries = new Set<ReturnType<typeof setTimeout>>();
  let closed = false;
  const shared: Shared = {
    keepTrying(work) {
      if (closed) return;
      const timer = setTimeout(() => {
        retries.delete(timer);
        work().catch(() => shared.keepTrying(work));
      }, RETRY_MS);
      retries.add(timer);
    },
    ownLocks: new Set(),
  };

  function describeStack(ref: StackRef): Promise<StackInfo> {
    const label = labelOf(ref);
    const unopened = listed.get(label) ?? placeOf(bucket, context, ref, {});
    listed.set(label, unopened);
    const place = opened.get(label);
    // Its passphrase may have been changed since.
    return place ? describe(place, true).catch(() => describe(unopened, false)) : describe(unopened, false);
  }

  /** One stack whose files cannot be read must not hide the others. Opening it gives the cause. */
  function unreadable(ref: StackRef, error: unknown): StackInfo[] {
    if (hasCode(error, "not-found")) return [];
    if (!isUnreadable(error)) throw error;
    const unknown = { resources: 0, pending: 0, revision: "", tags: {}, hasPassphrase: false, previewOnly: false };
    return [{ project: ref.project, stack: ref.stack, id: labelOf(ref), mode: "real", ...unknown, outdated: true }];
  }

  async function open(ref: StackRef, access: Access) {
    await ready();
    const place = (access.again && opened.get(labelOf(ref))) || placeOf(bucket, context, ref, access);
    const checkpoint = await findCheckpoint(place);
    if (!checkpoint) return undefined;
    requireMode(ref, modeOf(checkpoint), access.mode);
    const { secretsProvider } = checkpoint.document;
    await place.keys.current(secretsProvider);
    if (!secretsProvider) await requireConfigKey(place);
    opened.set(labelOf(ref), place);
    // A user who may only read can still open the stack.
    await deliverOutcomes(place).catch(() => {});
    return storedStack(place, modeOf(checkpoint), shared);
  }

  /** As in Pulumi, another team's plain outputs can be read without its key. */
  const openToRefer = (ref: StackRef, access: Access) =>
    open(ref, { ...access, again: true }).catch(async (error) => {
      const place = placeOf(bucket, context, ref, {});
      const checkpoint = lacksKey(error) ? await findCheckpoint(place) : undefined;
      if (!checkpoint || hasSealedSecrets(outputsOf(checkpoint.document.snapshot))) throw error;
      const load = async () => ({ snapshot: checkpoint.document.snapshot, revision: checkpoint.digest });
      return { ...storedStack(place, modeOf(checkpoint), shared), load };
    });

  return {
    async list(project) {
      await ready();
      if (project !== undefined && !isStorable({ project, stack: "any" })) return [];
      const owners = (await keysUnder(blobs, project === undefined ? STACKS : `${STACKS}${project}/`)).flatMap(
        (key) => ownerOf(key) ?? [],
      );
      const refs = new Map(owners.filter(({ part }) => part === "checkpoint").map((ref) => [labelOf(ref), ref]));
      return (
        await inParallel([...refs.values()], (ref) => describeStack(ref).catch((error) => unreadable(ref, error)))
      ).flat();
    },
    async create(ref, access) {
      const place = placeOf(bucket, context, ref, access);
      const hasMeta = await ready();
      if (await findCheckpoint(place)) return undefined;
      await place.checkStore();
      if (!(await clearName(place))) return undefined;
      if (!hasMeta) await blobs.put(META, new TextEncoder().encode(META_TEXT), { ifAbsent: true });
      const target = { ...place.ref, key: place.at.checkpoint, simulated: access.mode === "simulated" };
      const bytes = await checkpointBytes({ snapshot: EMPTY_SNAPSHOT }, target, await place.keys.current(undefined));
      return (await blobs.put(target.key, bytes, { ifAbsent: true })) ? open(ref, access) : undefined;
    },
    open,
    async refer(name, from, access) {
      for (const ref of referredStacks(name, from.project).filter(isStorable)) {
        try {
          const stack = await openToRefer(ref, access);
          if (stack) return stack;
        } catch (error) {
          // In `organization/stack`, the first part is tried as a project too, which the user may be kept out of.
          if (!hasCode(error, "unauthorized") || ref.project !== "organization") throw error;
        }
      }
      return undefined;
    },
    async remove(ref, check) {
      await ready();
      const place = placeOf(bucket, context, ref, {});
      if (!(await keysUnder(blobs, place.at.checkpoint)).some((key) => ownerOf(key)?.stack === ref.stack))
        throw noSuchStack(ref);
      await bucket.requireAdministrator?.(place.ref);
      await place.checkStore();
      const lease = new Lease(place, "edit");
      const deadLocks = await lease.acquire({});
      try {
        await check?.(await describeStack(ref));
        await takeOver(place, lease, deadLocks, true);
        await lease.confirm(true);
        await removeFiles(place);
        opened.delete(labelOf(ref));
        return labelOf(ref);
      } finally {
        await lease.release(false);
      }
    },
    async close() {
      closed = true;
      for (const timer of retries) clearTimeout(timer);
      opened.clear();
      listed.clear();
    },
  };
}
