// Unpacks a provider that a mirror keeps zipped, once, into the user's cache.
import { createHash, randomUUID } from "node:crypto";
import { createWriteStream, existsSync } from "node:fs";
import { mkdir, rename, rm, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { openPromise } from "yauzl";
import { messageOf, StackstepError } from "../../model/errors.ts";

async function extractExecutable(path: string, to: string): Promise<void> {
  const zip = await openPromise(path);
  for await (const entry of zip.eachEntry()) {
    if (!/^terraform-provider-[^/]+$/.test(entry.fileName)) continue;
    return await pipeline(await zip.openReadStreamPromise(entry), createWriteStream(to, { mode: 0o700 }));
  }
  throw new Error("it has no file named terraform-provider-…");
}

export async function unzipped(path: string, env: NodeJS.ProcessEnv): Promise<string> {
  const { size, mtimeMs } = await stat(path);
  const stamp = createHash("sha256").update(`${path} ${size} ${mtimeMs}`).digest("hex").slice(0, 16);
  const folder = join(env.XDG_CACHE_HOME || join(env.HOME || homedir(), ".cache"), "stackstep");
  const file = join(folder, `${basename(path, ".zip")}-${stamp}${process.platform === "win32" ? ".exe" : ""}`);
  if (existsSync(file)) return file;
  const partial = `${file}.${randomUUID()}`;
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await extractExecutable(path, partial);
    await rename(partial, file);
    return file;
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    throw new StackstepError("provider-missing", `${path} cannot be unpacked: ${messageOf(error)}`);
  }
}
