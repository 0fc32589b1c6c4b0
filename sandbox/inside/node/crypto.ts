// The part of Node's `crypto` that programs use: hashes, keys derived from them, and random values.
import { Transform } from "node:stream";
import { hmac } from "@noble/hashes/hmac";
import { md5, ripemd160, sha1 } from "@noble/hashes/legacy";
import { pbkdf2 } from "@noble/hashes/pbkdf2";
import { scrypt } from "@noble/hashes/scrypt";
import { sha224, sha256, sha384, sha512 } from "@noble/hashes/sha2";
import { sha3_256, sha3_512 } from "@noble/hashes/sha3";
import { own } from "../../../src/model/values.ts";
import { unavailable } from "../problems.ts";
import { absent } from "./absent.ts";
import { callbackify } from "./util.ts";

type Data = string | ArrayBufferView;
type Done<T> = (error: null, value: T) => void;

const HASHES = { md5, ripemd160, sha1, sha224, sha256, sha384, sha512, "sha3-256": sha3_256, "sha3-512": sha3_512 };

function hashNamed(name: string) {
  const hash = own(HASHES, name.toLowerCase().replace(/^(rsa-)?sha-?(?=1$|\d{3}$)/, "sha"));
  if (!hash) throw unavailable(`The hash \`${name}\``, `These are: ${Object.keys(HASHES).join(", ")}`);
  return hash;
}

function bytesOf(data: Data, encoding?: BufferEncoding): Uint8Array {
  if (typeof data === "string") return Buffer.from(data, encoding);
  if (!ArrayBuffer.isView(data)) throw new TypeError("The data must be a string, a Buffer or a typed array");
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

function hashing(state: { update(bytes: Uint8Array): unknown; digest(): Uint8Array }) {
  // A file is often piped into one.
  const stream = new Transform({
    transform(chunk, _, next) {
      state.update(chunk);
      next();
    },
    flush: (next) => next(null, Buffer.from(state.digest())),
  });
  return Object.assign(stream, {
    update(data: Data, encoding?: BufferEncoding) {
      state.update(bytesOf(data, encoding));
      return this;
    },
    digest: (encoding?: BufferEncoding) =>
      encoding ? Buffer.from(state.digest()).toString(encoding) : Buffer.from(state.digest()),
  });
}

const MOST_AT_ONCE = 65_536;
function randomFillSync<T extends ArrayBufferView>(view: T): T {
  const bytes = bytesOf(view) as Uint8Array<ArrayBuffer>;
  for (let at = 0; at < bytes.length; at += MOST_AT_ONCE) crypto.getRandomValues(bytes.subarray(at, at + MOST_AT_ONCE));
  return view;
}

function randomUUID(): string {
  const hex = randomFillSync(Buffer.alloc(16)).toString("hex");
  const variant = "89ab"[Number.parseInt(hex.charAt(16), 16) % 4];
  return hex.replace(/(.{8})(.{4}).(.{3}).(.{3})/, `$1-$2-4$3-${variant}$4-`);
}

function randomInt(first: number, second?: number): number {
  const [min, max] = second === undefined ? [0, first] : [first, second];
  return min + Number(BigInt(`0x${randomFillSync(Buffer.alloc(16)).toString("hex")}`) % BigInt(max - min));
}

const createHash = (name: string) => hashing(hashNamed(name).create());

const pbkdf2Sync = (password: Data, salt: Data, c: number, dkLen: number, name: string) =>
  Buffer.from(pbkdf2(hashNamed(name), bytesOf(password), bytesOf(salt), { c, dkLen }));

function scryptSync(password: Data, salt: Data, dkLen: number, options: Readonly<Record<string, number>> = {}) {
  const { cost = 16_384, blockSize = 8, parallelization = 1, N = cost, r = blockSize, p = parallelization } = options;
  return Buffer.from(scrypt(bytesOf(password), bytesOf(salt), { N, r, p, dkLen }));
}

const subtle = absent("crypto.subtle", {
  async digest(algorithm: string | { name: string }, data: ArrayBuffer | ArrayBufferView): Promise<ArrayBufferLike> {
    const hash = hashNamed(typeof algorithm === "string" ? algorithm : algorithm.name);
    return hash(ArrayBuffer.isView(data) ? bytesOf(data) : new Uint8Array(data)).buffer;
  },
});

// A sandbox's worker is no secure context, so the browser gives it neither.
Object.defineProperties(crypto, { subtle: { value: subtle }, randomUUID: { value: randomUUID } });

export const nodeCrypto = {
  createHash,
  createHmac: (name: string, key: Data) => hashing(hmac.create(hashNamed(name), bytesOf(key))),
  hash: (name: string, data: Data, encoding: BufferEncoding = "hex") => createHash(name).update(data).digest(encoding),
  getHashes: () => Object.keys(HASHES),
  pbkdf2Sync,
  pbkdf2: callbackify(pbkdf2Sync),
  scryptSync,
  scrypt: callbackify(scryptSync),
  timingSafeEqual: (a: Data, b: Data) => Buffer.from(bytesOf(a)).equals(Buffer.from(bytesOf(b))),
  randomBytes(size: number, done?: Done<Buffer>) {
    const bytes = randomFillSync(Buffer.alloc(size));
    return done ? process.nextTick(done, null, bytes) : bytes;
  },
  randomFillSync,
  randomInt,
  randomUUID,
  getRandomValues: randomFillSync,
  webcrypto: crypto,
  subtle,
};
