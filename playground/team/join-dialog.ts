// Opens a gateway's backend from its link, or from its address and token.
import { html } from "lit";
import { gatewayFields, gatewayReader } from "../shell/gateway-link.ts";
import { ask } from "../ui/dialog.ts";
import type { Workspace } from "../workspace/workspace.ts";

export function askToJoin(workspace: Workspace): Promise<boolean> {
  const read = gatewayReader();
  return ask({
    title: "Open a team's backend",
    body: html`<p>A team keeps its stacks in a bucket or a folder, which a gateway serves:</p>
      <p class="muted"><code>npx stackstep gateway --backend s3://my-bucket --origin ${location.origin}</code></p>
      ${gatewayFields(workspace.team?.gateway.url)}`,
    confirm: "Open",
    async submit(form) {
      const invitation = await read(form);
      if (!invitation) throw new Error("Give the link that the gateway printed.");
      // Only a link names the bucket. Its drafts stay in use when only the token is new.
      const known = workspace.team?.gateway.url === invitation.gateway.url ? workspace.team : undefined;
      const backend = invitation.backend ?? known?.backend ?? invitation.gateway.url;
      await workspace.join({ ...known, ...invitation, backend }, { check: !invitation.backend });
    },
  });
}
