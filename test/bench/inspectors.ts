// The inspectors of Chromium's pages and workers. Their messages are passed through the browser's own session.
import { cached } from "../../src/model/cached.ts";

const SILENCE_MS = 2000;

export function openInspectors(session) {
  const attached = new Map();
  const waiting = new Map();
  let sent = 0;
  session.on("Target.receivedMessageFromTarget", ({ message }) => {
    const { id, error, result } = JSON.parse(message);
    waiting.get(id)?.settle(error ? Promise.reject(new Error(error.message)) : result);
    waiting.delete(id);
  });
  // A sandbox ends with its run.
  session.on("Target.detachedFromTarget", (gone) => {
    for (const { sessionId, settle } of waiting.values()) if (sessionId === gone.sessionId) settle({});
  });

  function inspect({ targetId, type, url }) {
    const attach = () => session.send("Target.attachToTarget", { targetId, flatten: false }).catch(() => ({}));
    async function send(method, params = {}) {
      const { sessionId } = await cached(attached, targetId, attach);
      return new Promise((settle) => {
        // A worker that is being ended is still listed, and says nothing more.
        if (method.startsWith("Profiler.")) setTimeout(settle, SILENCE_MS, {}).unref();
        waiting.set(++sent, { sessionId, settle });
        const message = JSON.stringify({ id: sent, method, params });
        session.send("Target.sendMessageToTarget", { sessionId, message }).catch(() => settle({}));
      });
    }
    const script = url.startsWith("blob:")
      ? "sandbox"
      : url
          .split("/")
          .at(-1)
          .replace(/-[\w-]{8}\.js$/, "");
    return { name: `${type} ${script}`.trim(), type, send };
  }

  return {
    async threads() {
      const { targetInfos } = await session.send("Target.getTargets");
      const running = targetInfos.filter(({ type, url }) => /^(page|worker)$/.test(type) && url !== "about:blank");
      return running.map(inspect);
    },
    async cpu() {
      const { processInfo } = await session.send("SystemInfo.getProcessInfo");
      return processInfo.map(({ type, cpuTime }) => [`Chromium's ${type.split(".")[0]}`, cpuTime * 1000]);
    },
  };
}
