// A hash of text, from which the simulation draws repeatable values.
/** 32 hexadecimal digits that depend only on `text`. It is quick and well spread, and not cryptographic. */
export function digest(text: string): string {
  let hex = "";
  for (let lane = 1; lane <= 4; lane++) {
    let state = Math.imul(lane, 0x9e3779b1);
    for (let i = 0; i < text.length; i++) {
      state = Math.imul(state ^ text.charCodeAt(i), 0x85ebca6b);
      state ^= state >>> (11 + lane);
    }
    state = Math.imul(state ^ (state >>> 16), 0xc2b2ae35);
    hex += ((state ^ (state >>> 15)) >>> 0).toString(16).padStart(8, "0");
  }
  return hex;
}
