// MinIO with the bucket `team`, and this process's environment set to reach it and nothing else.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { startMinio } from "./servers.ts";

/** In the form that Pulumi's manual gives for MinIO. `server` may be a proxy's address. */
export const bucketUrlOn = (server, prefix = `under/${crypto.randomUUID()}`) =>
  `s3://team/${prefix}?endpoint=${new URL(server).host}&disableSSL=true&s3ForcePathStyle=true`;

export async function startTeamBucket() {
  const folder = mkdtempSync(join(tmpdir(), "stackstep-minio-"));
  // Every process that is started inherits this, so none finds this machine's credentials or looks for any.
  for (const name of Object.keys(process.env)) if (/^(AWS|PULUMI|MINIO)_/.test(name)) delete process.env[name];
  Object.assign(process.env, {
    AWS_ACCESS_KEY_ID: "made-up-id",
    AWS_SECRET_ACCESS_KEY: "made-up-secret",
    AWS_REGION: "us-east-1",
    AWS_CONFIG_FILE: join(folder, "none"),
    AWS_SHARED_CREDENTIALS_FILE: join(folder, "none"),
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
  });

  const minio = await startMinio(folder);
  const stop = async () => {
    await minio.stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  const client = new S3Client({ endpoint: minio.url, forcePathStyle: true, maxAttempts: 10 });
  await client.send(new CreateBucketCommand({ Bucket: "team" })).catch(async (error) => {
    await stop();
    throw error;
  });
  client.destroy();
  return { url: minio.url, stop };
}
