// The script of frame.html. It starts the program's worker, and meters what that sends to the page.
// A program runs only in the worker, which has the frame's origin and policy, no DOM to navigate, and can be ended.
import { type FromFrame, type Problem, WORKING } from "../protocol.ts";
import { createMeter } from "./meter.ts";

function start(script: string, control: MessagePort, page: MessagePort): void {
  const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
  const { port1: inside, port2 } = new MessageChannel();
  const tell = (message: FromFrame) => control.postMessage(message);
  const meter = createMeter();

  function stop(problem: Problem): void {
    worker.terminate();
    inside.close();
    worker.onmessage = null;
    tell({ kind: "stop", problem });
  }

  const metered =
    <T>(pass: (data: T) => void) =>
    ({ data }: MessageEvent<T>) => {
      const message = meter(data);
      if (message) stop({ severity: "error", code: "limit-exceeded", message });
      else pass(data);
    };

  page.onmessage = ({ data }) => inside.postMessage(data);
  inside.onmessage = metered((data) => page.postMessage(data));
  worker.onmessage = metered((data: Problem | typeof WORKING) =>
    data === WORKING ? tell({ kind: data }) : stop(data),
  );
  worker.onerror = ({ message }) =>
    stop({ severity: "error", code: "worker-failed", message: `The sandbox failed: ${message ?? "it did not start"}` });
  control.onmessage = () => tell({ kind: "alive" });
  worker.postMessage(undefined, [port2]);
  tell({ kind: "alive" });
}

// In a frame with no `sandbox` attribute, this would run anyone's code on the site's own origin.
if (origin === "null") {
  addEventListener("message", ({ source, data, ports: [control, page] }) => {
    if (source === parent && control && page) start(data, control, page);
  });
}
