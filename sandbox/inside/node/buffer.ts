// Node's Buffer. The library lacks the encoding `base64url`, but reads it as `base64`.
import { Buffer as Library } from "unenv/node/buffer";

export const Buffer = Library as typeof globalThis.Buffer;

const isUrlSafe = (encoding: unknown) => String(encoding).toLowerCase() === "base64url";
const { from, isEncoding } = Buffer;
const { toString: toText } = Buffer.prototype;

Object.assign(Buffer, {
  from: (value: never, encoding: never, length: never) =>
    Reflect.apply(from, Buffer, [value, isUrlSafe(encoding) ? "base64" : encoding, length]),
  isEncoding: (encoding: string) => isUrlSafe(encoding) || isEncoding(encoding),
});

Buffer.prototype.toString = function (encoding?: BufferEncoding, start?: number, end?: number) {
  if (!isUrlSafe(encoding)) return toText.call(this, encoding, start, end);
  return toText.call(this, "base64", start, end).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
};
