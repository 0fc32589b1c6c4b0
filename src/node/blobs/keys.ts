// The port's rule for keys, which keeps each within its folder or its bucket's prefix.
import { StackstepError } from "../../model/errors.ts";

const isPart = (part: string) => !/^\.{0,2}$|[\\\p{Cc}\p{Cs}]/u.test(part);

export const isKey = (key: string): boolean => key.split("/").every(isPart);

function refuse(name: string): never {
  const rule = "no part between its slashes may be empty, `.` or `..`, or hold a backslash or a control character";
  throw new StackstepError("invalid-argument", `${JSON.stringify(name)} cannot name anything in a bucket: ${rule}`);
}

export function checkKey(key: string): void {
  if (!isKey(key)) refuse(key);
}

/** Its last part is only the beginning of one, and may be empty. */
export function checkPrefix(prefix: string): void {
  if (!isKey(`${prefix}x`)) refuse(prefix);
}
