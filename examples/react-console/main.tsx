import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { openEngine } from "stackstep";
import "stackstep/elements";
import { Console } from "./console.tsx";

const user = new URLSearchParams(location.search).get("user") ?? "alice";
const root = createRoot(document.getElementById("console") as HTMLElement);

try {
  // The page's half of sharing is `backend`. A real console would also drop `mode`, and give a `passphrase`.
  const engine = await openEngine({ namespace: user, backend: { url: "/gateway", headers: { "x-user": user } } });
  const stack = await engine.selectStack({ project: "services", stack: "dev", mode: "simulated" });

  // The simulated cloud is instant. Slowed down, its progress can be seen.
  const { faults } = await stack.cloud.settings();
  if (!faults?.length) await stack.cloud.configure({ faults: [{ method: "create", delayMs: 800 }] });

  root.render(
    <StrictMode>
      <Console stack={stack} user={user} />
    </StrictMode>,
  );
} catch (error) {
  root.render(<p role="alert">The stack could not be opened: {(error as Error).message}</p>);
}
