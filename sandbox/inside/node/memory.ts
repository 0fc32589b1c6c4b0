// A browser limits a worker's objects, but lets its buffers grow until the machine has no memory left.
import { SandboxError } from "../problems.ts";

const MAX_GIGABYTES = 2;
/** Smaller ones run into the limit on objects, or on time, first. */
const SMALLEST = 4096;

const TYPES = [
  ...[ArrayBuffer, Uint8Array, Int8Array, Uint8ClampedArray, Uint16Array, Int16Array, Uint32Array, Int32Array],
  ...[Float32Array, Float64Array, BigInt64Array, BigUint64Array],
];

/** A buffer counts until the browser says that it was collected, which it does only when the program pauses. */
export function limitBuffers(stop: (error: SandboxError) => never): void {
  let live = 0;
  const collected = new FinalizationRegistry((size: number) => {
    live -= size;
  });
  for (const type of TYPES) {
    const counting: object = new Proxy(type, {
      construct(_, args, newTarget) {
        const made: ArrayBuffer | ArrayBufferView = Reflect.construct(
          type,
          args,
          newTarget === counting ? type : newTarget,
        );
        const isView = args[0] instanceof ArrayBuffer;
        if (isView || made.byteLength < SMALLEST) return made;
        live += made.byteLength;
        collected.register(made, made.byteLength);
        if (live <= MAX_GIGABYTES * 2 ** 30) return made;
        return stop(
          new SandboxError(
            "limit-exceeded",
            `The program's buffers take more than the limit of ${MAX_GIGABYTES} GB of memory. Look for data that only grows`,
          ),
        );
      },
    });
    Reflect.set(globalThis, type.name, counting);
    Reflect.set(type.prototype, "constructor", counting);
  }
}
