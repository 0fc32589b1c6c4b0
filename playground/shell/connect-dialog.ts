// Makes a real stack for the open program or, on a real stack, replaces its connection.
import { html, nothing } from "lit";
import type { ProviderEndpoint } from "stackstep";
import { packagesIn } from "../scene/program-text.ts";
import { stackName } from "../session/names.ts";
import type { Session } from "../session/session.ts";
import { ask } from "../ui/dialog.ts";
import { choice, field, text } from "../ui/forms.ts";
import { copyOf } from "../workspace/example.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { checkedUrl, gatewayFields, gatewayReader } from "./gateway-link.ts";

const PROTOCOLS = { connect: "Connect", "grpc-web": "gRPC-Web" };

function providersOf(form: FormData, packages: readonly string[]): Record<string, ProviderEndpoint> {
  const authorization = text(form, "authorization");
  const rest = {
    protocol: text(form, "protocol") as keyof typeof PROTOCOLS,
    headers: authorization ? { authorization } : undefined,
  };
  const urls = packages.map((name, i) => [name, text(form, `url-${i}`)] as const).filter(([, url]) => url);
  return Object.fromEntries(urls.map(([name, url]) => [name, { url: checkedUrl(url), ...rest }]));
}

export async function showConnectDialog(workspace: Workspace, session: Session): Promise<void> {
  const { simulated, stack, draft } = session;
  const { endpoints = {} } = draft;
  const urls = new Map(Object.entries(endpoints.providers ?? {}));
  const packages = [...new Set([...urls.keys(), ...packagesIn(draft)])];
  const suggested = await workspace.freeName({ project: stack.project, stack: "real" });
  const readGateway = gatewayReader();

  await ask({
    title: simulated ? "Connect to real providers" : `The connection of ${stackName(stack)}`,
    body: html`
      <p>
        ${
          simulated
            ? "A stack is simulated or real, never both, so this makes a new stack in this browser, with a copy of the program."
            : "This replaces the whole connection, so give its token or header again."
        }
      </p>
      ${simulated ? field("Name of the new stack", "stack", { value: suggested.stack, required: true }) : nothing}
      <h3>Through a gateway</h3>
      <p class="muted">
        It runs Pulumi's plugins with your credentials:
        <code>npx stackstep gateway --origin ${location.origin}</code>
      </p>
      ${gatewayFields(endpoints.gateway)}
      <details ?open=${urls.size > 0}>
        <summary>Or point a package straight at a provider</summary>
        <div class="column">
          ${packages.map((name, i) => field(`URL for ${name}`, `url-${i}`, { value: urls.get(name) }))}
          ${packages.length === 0 ? html`<p class="muted">The program uses no package yet.</p>` : nothing}
          <div class="fields">
            ${choice("Protocol", "protocol", PROTOCOLS)}
            ${field("Authorization header", "authorization", { type: "password", placeholder: "Optional" })}
          </div>
        </div>
      </details>
    `,
    confirm: "Connect",
    async submit(form) {
      const providers = providersOf(form, packages);
      const invitation = await readGateway(form);
      const { gateway, program = draft.hosted } = invitation ?? { program: false };
      if (!gateway && Object.keys(providers).length === 0) throw new Error("Give a gateway or a provider's URL.");
      const name = { project: stack.project, stack: simulated ? text(form, "stack") : stack.stack };
      if (simulated && (await workspace.find(name))) throw new Error(`${stackName(name)} exists already.`);
      await workspace.connect(name, { gateway, providers }, copyOf(session.draft), program);
      if (invitation?.backend) await workspace.join({ ...invitation, backend: invitation.backend });
    },
  });
}
