import { cached } from "../../model/cached.ts";
import { messageOf, StackstepError } from "../../model/errors.ts";
import { type Properties, reveal, type Value } from "../../model/values.ts";
import type { DynamicAnswer, DynamicMethod, DynamicProvider } from "../../ports/dynamic.ts";
import type { RunInfo } from "../../ports/program.ts";
import { parseReference } from "./reference.ts";

const CHANGING: readonly DynamicMethod[] = ["create", "update", "delete"];

/** Finds the registered provider that a `__provider` property names, and configures it once for each run. */
export function dynamicSessions(registered: readonly DynamicProvider[], run: RunInfo) {
  const sessions = new Map<string, ReturnType<typeof open>>();

  function open(reference: string) {
    const { name, version, captured } = parseReference(reference);
    const namesakes = registered.filter((provider) => provider.name === name);
    const provider = namesakes.find((candidate) => candidate.version === version);
    if (!provider) {
      const others = namesakes.length > 0 ? ` (only ${namesakes.map((other) => other.version).join(", ")} is)` : "";
      const message = `The dynamic provider "${name}", version ${version}, is not registered${others}`;
      throw new StackstepError("provider-missing", `${message}. Add it to the stack's dynamicProviders option`);
    }
    const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const config: Properties = reveal(run.config);
    const configured = provider.handle({ session: id, method: "configure", captured, project: run.project, config });
    return { id, provider, configured };
  }

  return {
    async call(reference: string, method: DynamicMethod, args: readonly Value[]): Promise<DynamicAnswer> {
      const { id, provider, configured } = cached(sessions, reference, () => open(reference));
      const setUp = await configured;
      if (setUp.status === "failed") {
        return { status: "failed", message: `Configuring "${provider.name}" failed: ${setUp.message}` };
      }
      const answer = await provider.handle({ session: id, method, args }).catch((cause) => {
        const code = CHANGING.includes(method) ? "outcome-unknown" : "provider-unreachable";
        throw new StackstepError(code, `The dynamic provider "${provider.name}" did not answer: ${messageOf(cause)}`);
      });
      if (answer.status !== "failed" || !answer.unknown || !CHANGING.includes(method)) return answer;
      throw new StackstepError(
        "outcome-unknown",
        `It is not known whether the ${method} took effect: ${answer.message}`,
      );
    },
    async close(): Promise<void> {
      const open = [...sessions.values()];
      sessions.clear();
      await Promise.allSettled(open.map(({ id, provider }) => provider.handle({ session: id, method: "close" })));
    },
  };
}
