// npm's integrity hashes, such as `sha512-…`. Both the page and the sandbox check them.

const STRONGEST_FIRST = ["512", "384", "256", "1"];

export async function matchesIntegrity(tarball: Blob, integrity: string): Promise<boolean> {
  const hashes = integrity.split(/\s+/);
  const bits = STRONGEST_FIRST.find((bits) => hashes.some((hash) => hash.startsWith(`sha${bits}-`)));
  if (!bits) return false;
  const digest = await crypto.subtle.digest(`SHA-${bits}`, await tarball.arrayBuffer());
  return hashes.includes(`sha${bits}-${btoa(String.fromCharCode(...new Uint8Array(digest)))}`);
}
