// Follows the link that a gateway prints, or takes it from a form.
import { html } from "lit";
import { StackstepError } from "stackstep";
import { projectIn } from "../scene/program-text.ts";
import type { Invitation } from "../session/drafts.ts";
import { field, text } from "../ui/forms.ts";
import { emptyProgram } from "../workspace/example.ts";
import type { Workspace } from "../workspace/workspace.ts";

const codeIn = (link: string): string | null => new URLSearchParams(new URL(link).hash.split("?")[1]).get("code");

/** Trades the one-time code in the link that a gateway printed for its token. */
async function redeem(link: string): Promise<Invitation> {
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
  const { token, program, project, yaml, programs, user, backend } = answer;
  return { gateway: { url, token }, program, project, yaml, programs, user, backend };
}

export function checkedUrl(typed: string): string {
  const url = URL.canParse(typed) ? new URL(typed) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error("An address must start with http:// or https://.");
  if (url.username || url.password) throw new Error("Give credentials as a token or a header, not in the address.");
  return typed;
}

export const gatewayFields = (url: string | undefined) => html`<div class="fields">
  ${field("Its link or address", "gateway", { value: url })}
  ${field("Token", "token", { type: "password", placeholder: "Not needed with a link" })}
</div>`;

/** Reads `gatewayFields`. A link's code works once, and the form may be sent again after some other mistake. */
export function gatewayReader(): (form: FormData) => Promise<Invitation | undefined> {
  const redeemed = new Map<string, Invitation>();
  return async (form) => {
    const [url, token] = [text(form, "gateway"), text(form, "token")];
    if (!url) return undefined;
    if (codeIn(checkedUrl(url))) {
      if (!redeemed.has(url)) redeemed.set(url, await redeem(url));
      return redeemed.get(url);
    }
    if (!token) throw new Error("Give the gateway's token, or paste the whole link that it printed.");
    return { gateway: { url, token } };
  };
}

/**
 * Opens the gateway's backend, if it has one. Otherwise it opens this browser's real stack of the gateway's project,
 * and makes it on the first visit.
 */
export async function followGatewayLink(workspace: Workspace, link: string): Promise<"backend" | "stack"> {
  const invitation = await redeem(link);
  const { gateway, program, yaml, backend, ...named } = invitation;
  if (backend) {
    await workspace.join({ ...invitation, backend });
    return "backend";
  }
  if (workspace.team?.gateway.url === gateway.url) await workspace.leave();
  const project = named.project ?? projectIn(yaml ?? "") ?? "gateway";
  const real = (await workspace.engine.listStacks(project)).filter(({ mode }) => mode === "real");
  const name =
    (await workspace.connectedTo(real, gateway.url)) ?? (await workspace.freeName({ project, stack: "dev" }));
  await workspace.connect(name, { gateway }, { yaml: yaml ?? emptyProgram(project, "real") }, program);
  return "stack";
}
