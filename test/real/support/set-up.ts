// Runs once: installs the tools, builds the package, and starts MinIO with the bucket `team`.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { executableOf } from "../../browser/support/executables.ts";
import { buildPackage } from "../../browser/support/pages.ts";
import { startMinio } from "./servers.ts";
import { installTools } from "./tools.ts";

export default async function setUp(project) {
  installTools();
  executableOf("chromium");
  await buildPackage();

  const folder = mkdtempSync(join(tmpdir(), "stackstep-minio-"));
  // Every process of these tests inherits this, so none finds this machine's credentials or looks for any.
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
  const tearDown = async () => {
    await minio.stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  const client = new S3Client({ endpoint: minio.url, forcePathStyle: true, maxAttempts: 10 });
  await client.send(new CreateBucketCommand({ Bucket: "team" })).catch(async (error) => {
    await tearDown();
    throw error;
  });
  client.destroy();
  project.provide("minio", minio.url);
  return tearDown;
}
