// A process that adds to a folder's number: `TIMES` times, or once with a `SIGNAL` to itself just before its write.
import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import { openBucket } from "../../src/node/blobs/open.ts";
import { increment } from "./blobs-helpers.ts";

const [root, times, signal] = process.argv.slice(2);
const { rename } = fs;
if (signal) {
  fs.rename = (from, to) => {
    if (to.endsWith("count")) {
      fs.rename = rename;
      syncBuiltinESMExports();
      process.stdout.write("holding");
      process.kill(process.pid, signal);
    }
    return rename(from, to);
  };
  syncBuiltinESMExports();
}
const { blobs } = await openBucket(`file://${root}`);
for (let i = 0; i < Number(times); i++) await increment(blobs, "count");
