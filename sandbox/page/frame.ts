// Opens one sandbox: a frame with an origin of its own, and a worker inside it that is watched for signs of life.
import { StackstepError } from "../../src/model/errors.ts";
import { connectPeer } from "../../worker/calls/peer.ts";
import { type FetchedPart, type FromFrame, type Inside, type Problem, WORKING } from "../protocol.ts";
import type { Site } from "./site.ts";

/** The worker names the line of a loop that is too long, so it gets this much time to say so first. */
const GRACE_SECONDS = 10;
const FRAME_SECONDS = 15;
const MOST_PARTS_AHEAD = 16;
const [RUNS_BEFORE_SPARE, SPARE_SECONDS] = [2, 60];

const NOT_STARTED =
  "The sandbox did not start. Check that frame.html is served, and that the Content-Security-Policy allows it";
const CRASHED =
  "The program's sandbox crashed, most likely because it ran out of memory. Look for data that only grows";

export interface Frame {
  /** Calls reject once the frame is closed. */
  readonly inside: Promise<Inside>;
  /** Says why the sandbox ended by itself. That may be the program's own words. */
  onStop?: (problem: Problem) => void;
  /** A transform or a hook that is running fails with `why`. */
  close(why?: string): void;
}

/** Ticks are counted in place of time, so that a tab that was frozen does not wake to find its program late. */
export const everySecond = (tick: () => void): (() => void) => {
  const timer = setInterval(tick, 1000);
  return () => clearInterval(timer);
};

/** With `ahead`, it is ready only once it has warmed up on those parts. */
function openFrame(site: Site, busySeconds: number, ahead?: readonly FetchedPart[]): Frame {
  const [control, calls] = [new MessageChannel(), new MessageChannel()];
  const peer = connectPeer(calls.port1);
  const frame = Object.assign(document.createElement("iframe"), { hidden: true, referrerPolicy: "no-referrer" });
  frame.setAttribute("sandbox", "allow-scripts");
  const silence = { frame: 0, worker: 0 };
  let started = false;
  let closed = false;
  let stopWatching: (() => void) | undefined;

  function close(why = "The program was stopped"): void {
    closed = true;
    stopWatching?.();
    peer.close(new StackstepError("cancelled", why));
    control.port1.close();
    frame.remove();
  }

  function stop(problem: Problem): void {
    if (!closed) opened.onStop?.(problem);
    close();
  }

  control.port1.onmessage = ({ data }: MessageEvent<FromFrame>) => {
    [started, silence.frame] = [true, 0];
    if (data.kind === WORKING) silence.worker = 0;
    if (data.kind === "stop") stop(data.problem);
  };

  const inside = peer.callRoot() as Promise<Inside>;

  function check(): void {
    if (++silence.frame > FRAME_SECONDS) {
      const [code, message] = started
        ? (["limit-exceeded", CRASHED] as const)
        : (["worker-failed", NOT_STARTED] as const);
      stop({ severity: "error", code, message });
    } else if (started && ++silence.worker > busySeconds + GRACE_SECONDS && silence.frame < 3) {
      const message = `The program computed for more than ${busySeconds} seconds without a pause. Look for a loop that never ends`;
      stop({ severity: "error", code: "limit-exceeded", message });
    }
    control.port1.postMessage("ping");
    const alive = () => Object.assign(silence, { worker: 0 });
    inside.then(({ ping }) => ping()).then(alive, () => {});
  }

  async function start(): Promise<Inside> {
    const loaded = new Promise((resolve) => frame.addEventListener("load", resolve, { once: true }));
    frame.src = site.frameUrl().href;
    document.documentElement.append(frame);
    const [script] = await Promise.all([site.script(), site.manifest(), loaded]);
    if (!closed) {
      // An opaque origin has no name to give here.
      frame.contentWindow?.postMessage(script, "*", [control.port2, calls.port2]);
      stopWatching = everySecond(check);
    }
    return inside;
  }

  async function ready(): Promise<Inside> {
    const served = await Promise.race([start(), inside]);
    // A damaged part fails only a program that needs it.
    if (ahead) await served.warmUp(ahead).catch(() => {});
    return served;
  }

  const opened: Frame = { inside: ready(), close };
  return opened;
}

/** Most of a short run is the start of its frame. So once runs follow each other, as in an editor, one is kept ready. */
export function framesFrom(site: Site, busySeconds: number) {
  let spare: Frame | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let used = 0;

  function dropSpare(): void {
    spare?.close();
    spare = undefined;
  }

  return {
    take(): Frame {
      const frame = spare ?? openFrame(site, busySeconds);
      spare = undefined;
      return frame;
    },
    /** A frame is never used again. The next is likely to need the `parts` that it did. */
    discard(frame: Frame, parts: readonly FetchedPart[]): void {
      if (++used >= RUNS_BEFORE_SPARE && !spare) {
        const fresh = openFrame(site, busySeconds, parts.slice(0, MOST_PARTS_AHEAD));
        fresh.onStop = dropSpare;
        fresh.inside.catch(() => spare === fresh && dropSpare());
        spare = fresh;
        clearTimeout(timer);
        timer = setTimeout(dropSpare, SPARE_SECONDS * 1000);
      }
      frame.close();
    },
  };
}
