// The bucket that a gateway serves.
import { resolve } from "node:path";
import { checkLayout } from "../../../backend/bucket/backend.ts";
import { StackstepError } from "../../../model/errors.ts";
import { once } from "../../../model/once.ts";
import type { Bucket } from "../../../ports/blobs.ts";
import { openBucket } from "../../blobs/open.ts";
import { type Environment, folderIn } from "../../blobs/url.ts";
import type { GatewayOptions } from "../options.ts";

export type OpenBucket = () => Promise<Bucket>;

/** Without its parameters, and the same from any working folder. */
export const shownUrl = (url: string, env: Environment = process.env): string =>
  url.startsWith("file://") ? `file://${resolve(folderIn(url, env).path)}` : url.replace(/\/?(\?.*)?$/s, "");

/** It is opened when first asked for, and again after a failure. */
export const bucketOpener = ({ backend, env, limits }: GatewayOptions): OpenBucket =>
  once(async () => {
    if (backend === undefined)
      throw new StackstepError("unsupported", "The gateway has no backend. Start it with --backend and a bucket's URL");
    const bucket = await openBucket(backend, env);
    // A client cannot tell, since it sees only the files of stacks in projects.
    await checkLayout(bucket);
    return { ...bucket, leaseSeconds: limits?.lockSeconds };
  });
