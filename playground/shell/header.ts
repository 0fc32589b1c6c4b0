// The bar at the top of the page.
import { html, nothing } from "lit";
import { showDownloadDialog } from "../files/download.ts";
import { openFiles } from "../files/open.ts";
import { stackName } from "../session/names.ts";
import type { Session } from "../session/session.ts";
import { type IconName, icon } from "../ui/icons.ts";
import { attempt } from "../ui/notices.ts";
import { pickFiles } from "../ui/pick.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { showConnectDialog } from "./connect-dialog.ts";
import { modeBadge, placeBadge, showStacksDialog } from "./stacks-dialog.ts";
import { isDark, toggleTheme } from "./theme.ts";

export const brand = html`<svg class="logo" viewBox="0 0 24 24" aria-hidden="true">
    <rect x="2" y="16" width="20" height="5" rx="1.5"></rect>
    <rect x="8" y="9.5" width="14" height="5" rx="1.5" opacity=".7"></rect>
    <rect x="14" y="3" width="8" height="5" rx="1.5" opacity=".45"></rect>
  </svg>
  Stackstep`;

/** On a narrow screen only the icon shows. */
const tool = (name: IconName, label: string, title: string, act: () => unknown) =>
  html`<button class="quiet tool" title=${title} @click=${() => attempt(act)}>${icon(name)}<span>${label}</span></button>`;

function whereItRuns({ draft, key }: Session): string {
  if (key.backend) return key.backend;
  const { gateway, providers = {} } = draft.endpoints ?? {};
  const hosts = [gateway, ...Object.values(providers)].flatMap((url) => (url ? [new URL(url).host] : []));
  return [...new Set(hosts)].join(", ");
}

function stackTools(workspace: Workspace, session: Session) {
  const { stack, simulated } = session;
  const share = async () => (await import("./share-dialog.ts")).showShareDialog(session);
  const gallery = async () => (await import("../gallery/gallery-dialog.ts")).showGallery(workspace);
  const open = async () => openFiles(workspace, await pickFiles({ multiple: true }));
  return html`<div class="stack-tools line">
    <button class="stack-button" title="Stacks" @click=${() => attempt(() => showStacksDialog(workspace))}>
      <span class="name" title=${stackName(stack)}><bdi>${stackName(stack)}</bdi></span>${workspace.team ? placeBadge(session.key) : nothing}${modeBadge(stack.mode)}${icon("down")}
    </button>
    ${
      // A team's real stack uses the providers of the team's gateway.
      workspace.stored && (simulated || !session.shared)
        ? tool("plug", simulated ? "Connect" : "Connection", "Use real providers", () =>
            showConnectDialog(workspace, session),
          )
        : nothing
    }
    <span class="grow note where">${whereItRuns(session)}</span>
    ${tool("grid", "Gallery", "Start from a program for AWS, Google Cloud or Kubernetes", gallery)}
    ${tool("upload", "Open", "Open or drop a program, a zipped project, a state, a schema or an event log", open)}
    ${tool("download", "Download", "Download for the Pulumi CLI", () => showDownloadDialog(session))}
    ${tool("link", "Share", "Share a link to this scene", share)}
  </div>`;
}

interface Header {
  readonly learning: boolean;
  /** Where the Prototype link leads. */
  readonly home: string;
  readonly workspace: Workspace | undefined;
  changed(): void;
}

export function header({ learning, home, workspace, changed }: Header) {
  const session = learning ? undefined : workspace?.session;
  const flip = () => {
    toggleTheme();
    changed();
  };
  return html`<header class="top line ${session?.simulated === false ? "real" : ""}">
    <h1 class="brand line">${brand}</h1>
    <nav aria-label="Areas">
      <a href=${home} aria-current=${learning ? nothing : "page"}>Prototype</a>
      <a href="#/learn" aria-current=${learning ? "page" : nothing}>Learn</a>
    </nav>
    ${workspace && session ? stackTools(workspace, session) : nothing}
    <button class="quiet theme" aria-label="Use the ${isDark() ? "light" : "dark"} theme" @click=${flip}>
      ${icon(isDark() ? "sun" : "moon")}
    </button>
  </header>`;
}
