import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, onTestFinished } from "vitest";
import { openBucket } from "../../src/node/blobs/open.ts";
import { blobContract, refusesEscapes } from "./blobs.ts";

function scratch() {
  const outside = mkdtempSync(join(tmpdir(), "stackstep-blobs-"));
  onTestFinished(() => rmSync(outside, { recursive: true, force: true }));
  const root = join(outside, "root");
  mkdirSync(root);
  return { outside, root, connect: async () => (await openBucket(`file://${root}`)).blobs };
}

describe("a folder", () => {
  blobContract(() => scratch().connect);
  refusesEscapes(() => scratch().connect);
});
