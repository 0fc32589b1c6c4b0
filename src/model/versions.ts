// Semantic versions, read as leniently as Pulumi reads them: a `v` may come first, and `4.1` is `4.1.0`.

const VERSION = /^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?([-+][\w.+-]+)?$/;

/** With all three numbers and no `v`, or `undefined` if the text is not a version. */
export function fullVersion(text: string): string | undefined {
  const [, major, minor = 0, patch = 0, rest = ""] = VERSION.exec(text) ?? [];
  return major && `${Number(major)}.${Number(minor)}.${Number(patch)}${rest}`;
}

export const withoutV = (version: string): string => version.replace(/^v/, "");
const withoutBuild = (version: string): string => (fullVersion(version) ?? version).replace(/\+.*/, "");

export const isPreRelease = (version: string): boolean => withoutBuild(version).includes("-");
export const sameVersion = (a: string, b: string): boolean => withoutBuild(a) === withoutBuild(b);

/** For sorting, oldest first. No version comes before any, and a release comes after its pre-releases. */
export function compareVersions(a: string | undefined, b: string | undefined): number {
  const rank = (version = "") =>
    isPreRelease(version) ? withoutBuild(version).replace("-", " a") : version && `${withoutBuild(version)} b`;
  return rank(a).localeCompare(rank(b), "en", { numeric: true });
}
