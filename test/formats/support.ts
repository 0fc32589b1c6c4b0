import { readFileSync } from "node:fs";
import { SECRET, SIGNATURE } from "../../src/model/values.ts";

/** The fixtures were written by the Pulumi CLI 3.125.0, with this passphrase. */
export const PASSPHRASE = "pässword one";
export const fixture = (name: string) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8");

export const urn = (name: string, type = "demo:index:Thing") => `urn:pulumi:dev::shop::${type}::${name}`;
export const thing = (name: string, fields = {}) => ({
  urn: urn(name),
  custom: true,
  id: `${name}-1`,
  type: "demo:index:Thing",
  ...fields,
});
export const plaintext = (value: unknown) => ({ [SIGNATURE]: SECRET, plaintext: JSON.stringify(value) });
export const nest = (levels: number) => JSON.parse(`${"[".repeat(levels)}${"]".repeat(levels)}`);

export function failure(action: () => unknown) {
  try {
    action();
  } catch (error) {
    return error;
  }
  throw new Error("Nothing was thrown");
}
