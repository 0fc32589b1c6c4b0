// Node ends a program when nothing is left that could wake it. A worker never ends, so this keeps that count.

/** The browser's own, since the program's are replaced. */
export const native = {
  setTimeout: setTimeout.bind(globalThis),
  clearTimeout: clearTimeout.bind(globalThis),
  setInterval: setInterval.bind(globalThis),
  postMessage: postMessage.bind(globalThis) as (message: unknown) => void,
};

export interface Hold {
  readonly kind: "call" | "timer" | "interval" | "task";
  /** Its stack says where the hold began. */
  readonly origin?: Error;
}

export const holds = new Set<Hold>();
let onRelease: (() => void) | undefined;

export function release(hold: Hold): void {
  holds.delete(hold);
  onRelease?.();
}

export function holding<T>(kind: Hold["kind"], work: Promise<T>): Promise<T> {
  const hold = { kind };
  holds.add(hold);
  return work.finally(() => release(hold));
}

export function isCalling(): boolean {
  for (const { kind } of holds) if (kind === "call") return true;
  return false;
}

const nextRelease = () =>
  new Promise<void>((resolve) => {
    onRelease = resolve;
  });
export const pause = () => new Promise((resolve) => native.setTimeout(resolve));

/** Resolves once `isOver` has stayed true for long enough for the browser to report a rejection that nobody handled. */
export async function until(isOver: () => boolean): Promise<void> {
  do {
    while (!isOver()) await nextRelease();
    await pause().then(pause);
  } while (!isOver());
}

/** Makes `until` look again. */
export const wake = () => onRelease?.();
