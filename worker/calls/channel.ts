// Carries parts over a message port, in order, in batches that are small enough for either side to stay responsive.
import { nextTask } from "../../src/model/next-task.ts";
import { mapValues } from "../../src/model/values.ts";
import { isBinary, MAX_SIZE, type Part, type SizedPart } from "./parts.ts";

/** When a message leaves, along with all before it: at once, after this task, or once others have had time to join it. */
export type Timing = "now" | "soon" | "later";

const LATER_MS = 15;
/** How long either side works before it lets its thread do something else. */
const SLICE_MS = 8;
/** Handling a message costs more than cloning it. */
const MESSAGE_SIZE = 20;

/** For what the browser refuses to clone: a framework's reactive proxy, say, or a `Response` that a hook returned. */
function cloneable(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(cloneable);
  if (typeof value !== "object" || value === null) return typeof value === "symbol" ? undefined : value;
  return isBinary(value) ? value : mapValues({ ...value }, cloneable);
}

export async function inSlices<T>(items: readonly T[], handle: (item: T) => void): Promise<void> {
  let start = performance.now();
  for (const item of items) {
    handle(item);
    // The plain await lets what the item set off run, and so be counted in this slice.
    if (performance.now() - start < SLICE_MS) await 0;
    else start = await nextTask().then(() => performance.now());
  }
}

export function openChannel(port: MessagePort, receive: (part: Part) => void, onError: (error: unknown) => void) {
  let receiving = Promise.resolve();
  port.onmessage = ({ data }) => {
    receiving = receiving.then(() => inSlices(data, receive)).then(nextTask, onError);
  };

  let sending = Promise.resolve();
  let batches: Part[][] = [];
  let room = 0;
  let soon: Promise<void> | undefined;
  let later: ReturnType<typeof setTimeout> | undefined;

  function post(batch: Part[]): void {
    try {
      port.postMessage(batch);
    } catch {
      port.postMessage(cloneable(batch));
    }
  }

  function flush(): void {
    const ready = batches;
    clearTimeout(later);
    [batches, room, soon, later] = [[], 0, undefined, undefined];
    sending = sending.then(() => inSlices(ready, post)).catch(onError);
  }

  return (parts: readonly SizedPart[], timing: Timing): void => {
    for (const [part, size] of parts) {
      if (room <= 0) {
        batches.push([]);
        room = MAX_SIZE;
      }
      batches.at(-1)?.push(part);
      room -= size;
    }
    room -= MESSAGE_SIZE;
    if (room <= 0 || batches.length > 1) flush();
    else if (timing === "now") queueMicrotask(flush);
    else if (timing === "later") later ??= setTimeout(flush, LATER_MS);
    else if (!soon) soon = nextTask().then(flush);
  };
}
