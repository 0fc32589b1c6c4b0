import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { unpacked } from "../../src/formats/gzip.ts";

const MB = 2 ** 20;
const plain = new TextEncoder().encode('{"version": 3}');

test("a file gives the same bytes, gzipped or not", async () => {
  for (const bytes of [plain, gzipSync(plain)]) expect(await unpacked(bytes, "f")).toEqual(plain);
});

test("a file is refused wherever it is cut, and if its checksum is wrong", async () => {
  const whole = gzipSync(plain);
  const cut = Array.from({ length: whole.length - 2 }, (_, i) => whole.subarray(0, i + 2));
  for (const bytes of [...cut, whole.map((byte, i) => (i === whole.length - 6 ? ~byte : byte))]) {
    await expect(unpacked(bytes, "s.gz")).rejects.toMatchObject({
      code: "invalid-file",
      message: expect.stringContaining("s.gz is a damaged gzip file"),
    });
  }
});

test("a file may unpack to the limit, and no further", async () => {
  expect((await unpacked(gzipSync(new Uint8Array(MB)), "f", MB)).length).toBe(MB);
  await expect(unpacked(gzipSync(new Uint8Array(MB + 1)), "f", MB)).rejects.toMatchObject({
    code: "limit-exceeded",
    message: "f unpacks to over the size limit of 1 MB",
  });
});
