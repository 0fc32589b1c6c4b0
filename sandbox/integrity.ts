// npm's integrity hashes, such as `sha512-…`. Both the page and the sandbox check them.

const STRONGEST_FIRST = ["512", "384", "256", "1"];

/** `digest` is for a sandbox, whose origin may have no WebCrypto. */
export async function matchesIntegrity(
  tarball: Blob,
  integrity: string,
  digest = async (bits: string, bytes: ArrayBuffer): Promise<Uint8Array> =>
    new Uint8Array(await crypto.subtle.digest(`SHA-${bits}`, bytes)),
): Promise<boolean> {
  const hashes = integrity.split(/\s+/);
  const bits = STRONGEST_FIRST.find((bits) => hashes.some((hash) => hash.startsWith(`sha${bits}-`)));
  if (!bits) return false;
  return hashes.includes(
    `sha${bits}-${btoa(String.fromCharCode(...(await digest(bits, await tarball.arrayBuffer()))))}`,
  );
}
