// Runs once: installs the tools, builds the package, and starts MinIO.
import { executableOf } from "../../browser/support/executables.ts";
import { buildPackage } from "../../browser/support/pages.ts";
import { startTeamBucket } from "./minio.ts";
import { installTools } from "./tools.ts";

export default async function setUp(project) {
  installTools();
  executableOf("chromium");
  await buildPackage();
  const { url, stop } = await startTeamBucket();
  project.provide("minio", url);
  return stop;
}
