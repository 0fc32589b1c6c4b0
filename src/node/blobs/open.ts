// Opens the bucket that a Pulumi backend URL names. AWS's clients are loaded only when one is needed.
import { hostname, userInfo } from "node:os";
import { StackstepError } from "../../model/errors.ts";
import type { BlobStore, Bucket, UnwrapKey } from "../../ports/blobs.ts";
import { openFolder } from "./folder.ts";
import { type Environment, folderIn, wrongUrl } from "./url.ts";

async function openStore(url: string, env: Environment): Promise<BlobStore> {
  if (url.startsWith("file://")) {
    const { path, create } = folderIn(url, env);
    return openFolder(path, { create });
  }
  if (url.startsWith("s3://")) return (await import("./s3.ts")).openS3(url, env);
  throw wrongUrl("must begin with file:// or s3://, as in file://~/state or s3://bucket/prefix?region=eu-west-1");
}

function keyUnwrapper(env: Environment): UnwrapKey {
  return async ({ url, encryptedKey }) => {
    if (url.startsWith("awskms://")) return (await import("./kms.ts")).unwrapWithKms(url, encryptedKey, env);
    throw new StackstepError("unsupported", "Stackstep itself unwraps only awskms:// keys. For others, give unwrapKey");
  };
}

function userName(env: Environment): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user may have no entry in the system's list.
    return env.USER || "unknown";
  }
}

/** Fails at once if the URL is wrong, or the folder or bucket cannot be read. */
export async function openBucket(url: string, env: Environment = process.env): Promise<Bucket> {
  return { blobs: await openStore(url, env), user: userName(env), host: hostname(), unwrapKey: keyUnwrapper(env) };
}
