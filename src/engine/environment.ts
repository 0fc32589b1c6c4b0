// The time and randomness, which a host may supply.
import { toBase64 } from "../model/base64.ts";
import type { Environment } from "../ports/environment.ts";

const POOL_BYTES = 4096;
let pool = new Uint8Array(0);

export const systemEnvironment: Environment = {
  now: Date.now,
  // Each resource needs a few random bytes, and each call for them is slow.
  randomBytes(length) {
    if (pool.length < length) pool = crypto.getRandomValues(new Uint8Array(Math.max(length, POOL_BYTES)));
    const bytes = pool.subarray(0, length);
    pool = pool.subarray(length);
    return bytes;
  },
};

const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

export function randomUuid(environment: Environment): string {
  const parts: string[] = [];
  for (const [i, byte] of environment.randomBytes(16).entries()) {
    if (i === 4 || i === 6 || i === 8 || i === 10) parts.push("-");
    parts.push(HEX[i === 6 ? (byte & 0x0f) | 0x40 : i === 8 ? (byte & 0x3f) | 0x80 : byte] as string);
  }
  return parts.join("");
}

export const randomSeed = (environment: Environment): string => toBase64(environment.randomBytes(32));

export const timestamp = (environment: Environment): string => new Date(environment.now()).toISOString();
