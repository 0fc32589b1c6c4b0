import { expect, test } from "vitest";
import { compareVersions, fullVersion, sameVersion } from "../../src/model/versions.ts";

test("a version is completed, and other text is refused", () => {
  expect(["v4", "4.01", "4.1-rc.1+a-b"].map(fullVersion)).toEqual(["4.0.0", "4.1.0", "4.1.0-rc.1+a-b"]);
  for (const text of ["1.0.0+a+b", "1.0.0-rc+", "1.0.0-+a_b"]) expect(fullVersion(text)).toBe(text);
  for (const text of ["", "latest", "^1.0.0", "1.2.3.4", "1.0.0-", "1.0.0-/../a", "1.0.0\n"]) {
    expect(fullVersion(text)).toBeUndefined();
  }
});

test("versions are in the order of semantic versioning", () => {
  const previews = ["alpha", "alpha.1", "alpha.beta", "beta", "beta.2", "beta.11", "rc.1"].map((id) => `1.0.0-${id}`);
  const ordered = [undefined, "0.9.0", ...previews, "1.0.0+a-b", "v1.2", "1.2.1", "1.10.0", "2"];
  for (const [i, a] of ordered.entries()) {
    for (const [j, b] of ordered.entries()) expect(Math.sign(compareVersions(a, b))).toBe(Math.sign(i - j));
  }
});

test("spelling and build metadata make no other version", () => {
  expect([sameVersion("v4.1", "4.1.0+dirty"), compareVersions("v4.1", "4.1.0+dirty")]).toEqual([true, 0]);
  expect([sameVersion("4.1.0", "4.1.0-rc.1"), sameVersion("dev", "nightly")]).toEqual([false, false]);
});
