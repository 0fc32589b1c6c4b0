// The time and randomness, which a host may supply.

import { toBase64 } from "../model/base64.ts";
import { toHex } from "../model/hex.ts";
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

export function randomUuid(environment: Environment): string {
  const withVersion = (byte: number, i: number) =>
    i === 6 ? (byte & 0x0f) | 0x40 : i === 8 ? (byte & 0x3f) | 0x80 : byte;
  return toHex(environment.randomBytes(16).map(withVersion)).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

export const randomSeed = (environment: Environment): string => toBase64(environment.randomBytes(32));

export const timestamp = (environment: Environment): string => new Date(environment.now()).toISOString();
