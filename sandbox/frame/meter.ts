// Weighs a program's messages before the page has to read them.

const MEGABYTE = 1024 * 1024;
const MAX_MESSAGE = 128 * MEGABYTE;
const MAX_TOTAL = 512 * MEGABYTE;
/** What a value and a message count for besides their bytes, in line with the work that they make. */
const [VALUE, MESSAGE] = [64, 1024];

function weigh(message: unknown): number {
  let weight = MESSAGE;
  const waiting = [message];
  while (waiting.length > 0 && weight <= MAX_MESSAGE) {
    const value = waiting.pop();
    if (typeof value === "string") weight += value.length;
    // A view is cloned with the whole of its buffer.
    else if (ArrayBuffer.isView(value)) weight += value.buffer.byteLength;
    else if (Array.isArray(value) || (value && Object.getPrototypeOf(value) === Object.prototype)) {
      if (Array.isArray(value)) weight += VALUE * value.length;
      for (const [key, child] of Object.entries(value)) {
        weight += VALUE + key.length;
        waiting.push(child);
      }
    } else if (Object(value) === value || typeof value === "bigint") return Infinity;
  }
  return weight;
}

/** The function that it makes says why a message may not pass, if it may not. */
export function createMeter(): (message: unknown) => string | undefined {
  let total = 0;
  return (message) => {
    const weight = weigh(message);
    total += weight;
    if (weight > MAX_MESSAGE) return `The program sent more than the limit of ${MAX_MESSAGE / MEGABYTE} MB at once`;
    return total > MAX_TOTAL ? `The program sent more than the limit of ${MAX_TOTAL / MEGABYTE} MB in all` : undefined;
  };
}
