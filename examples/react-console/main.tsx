import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { openEngine } from "stackstep";
import "stackstep/elements";
import { Console } from "./console.tsx";

// A real console would use its signed-in user's ID here, and give the stack a `connection` to real providers.
const engine = await openEngine({ namespace: "react-example" });
const stack = await engine.selectStack({ project: "services", stack: "dev" });
// The simulated cloud is instant. Slowed down, its progress can be seen.
await stack.cloud.configure({ faults: [{ method: "create", delayMs: 400 }] });

createRoot(document.getElementById("console") as HTMLElement).render(
  <StrictMode>
    <Console stack={stack} />
  </StrictMode>,
);
