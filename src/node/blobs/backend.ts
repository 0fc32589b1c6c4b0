// A bucket as a backend for the bare engine, with no gateway between.
import { bucketBackend } from "../../backend/bucket/backend.ts";
import { defineBackend, type StackBackend } from "../../backend/handle.ts";
import { StackstepError } from "../../model/errors.ts";
import { openBucket } from "./open.ts";

export interface BucketOptions {
  /** Where credentials are looked for. This process's environment if absent. */
  readonly env?: Readonly<Record<string, string | undefined>> | undefined;
  /** Who locks and history name. The system's name for this process's user if absent. */
  readonly user?: string | undefined;
  /** How long a lock outlives its holder's last sign of life. 30 if absent. */
  readonly leaseSeconds?: number | undefined;
}

/** Takes a URL as `pulumi login` does: `file://` or `s3://`. */
export async function bucket(url: string, { env, user, leaseSeconds }: BucketOptions = {}): Promise<StackBackend> {
  if (leaseSeconds !== undefined && !(leaseSeconds > 0 && leaseSeconds <= 86_400))
    throw new StackstepError("invalid-argument", "leaseSeconds must be above 0 and at most a day");
  const opened = await openBucket(url, env);
  return defineBackend((context) => bucketBackend({ ...opened, user: user ?? opened.user, leaseSeconds }, context));
}
