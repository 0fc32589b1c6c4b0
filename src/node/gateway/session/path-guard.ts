// A plugin reads the file that an asset names, so a client could use one to send any of this machine's files to a cloud.
import { realpathSync } from "node:fs";
import { isAbsolute, resolve, sep } from "node:path";
import { StackstepError } from "../../../model/errors.ts";
import { contains, type Value } from "../../../model/values.ts";
import { isInside } from "../../disk/files.ts";
import { localPath } from "../../plugins/local-assets.ts";

function eachPath(value: unknown, visit: (path: string) => void): void {
  contains(value as Value, (part) => {
    const path = localPath(part);
    if (path !== undefined) visit(path);
    return false;
  });
}

export function createPathGuard(allowedFolders: readonly string[]) {
  const named = new Set<string>();

  function isAllowed(path: string, cwd: string): boolean {
    try {
      // Joined as text, since `resolve` would drop "link/.." without following the link, and the plugin would not.
      const real = realpathSync.native(isAbsolute(path) ? path : cwd + sep + path);
      return allowedFolders.some((folder) => isInside(realpathSync.native(resolve(folder)), real));
    } catch {
      return false;
    }
  }

  return {
    /** Allows the paths that the operator's own program or plugin names. */
    allow: (value: unknown): void => eachPath(value, (path) => named.add(path)),

    /** `cwd` is the plugin's working folder. */
    check: (value: unknown, cwd: string): void =>
      eachPath(value, (path) => {
        if (named.has(path) || isAllowed(path, cwd)) return;
        const remedy = "Start the gateway with --allow-read for its folder, or give the contents as a string asset";
        throw new StackstepError(
          "unauthorized",
          `The asset ${path} is not a file that the gateway may read. ${remedy}`,
        );
      }),
  };
}
