// Follows the link that a gateway prints.
import { type GatewayEndpoint, StackstepError } from "stackstep";
import { projectIn } from "../scene/program-text.ts";
import { emptyProgram } from "../workspace/example.ts";
import type { Workspace } from "../workspace/workspace.ts";

interface Invitation {
  readonly gateway: GatewayEndpoint;
  /** The gateway hosts a program. */
  readonly program: boolean;
  readonly project?: string | undefined;
  /** A program to start from. */
  readonly yaml?: string | undefined;
}

export const codeIn = (link: string): string | null =>
  new URLSearchParams(new URL(link).hash.split("?")[1]).get("code");

/** Trades the one-time code in the link that a gateway printed for its token. */
export async function redeem(link: string): Promise<Invitation> {
  const url = new URL(".", link).href.replace(/\/$/, "");
  const response = await fetch(`${url}/link`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ code: codeIn(link) }),
  }).catch((cause) => {
    const advice = `Is it running, and was it started with --origin ${location.origin}?`;
    throw new StackstepError("provider-unreachable", `The gateway at ${url} did not answer. ${advice}`, { cause });
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok || typeof answer.token !== "string") {
    throw new StackstepError("unauthorized", answer.message ?? `There is no gateway at ${url}.`);
  }
  return { gateway: { url, token: answer.token }, program: answer.program, project: answer.project, yaml: answer.yaml };
}

/** Opens the real stack of the gateway's project, and makes it on the first visit. */
export async function followGatewayLink(workspace: Workspace, link: string): Promise<void> {
  const { gateway, program, yaml, ...named } = await redeem(link);
  const project = named.project ?? projectIn(yaml ?? "") ?? "gateway";
  const real = (await workspace.engine.listStacks(project)).filter(({ mode }) => mode === "real");
  const name =
    (await workspace.connectedTo(real, gateway.url)) ?? (await workspace.freeName({ project, stack: "dev" }));
  await workspace.connect(name, { gateway }, { yaml: yaml ?? emptyProgram(project, "real") }, program);
}
