// What the user of a team's stack must know first: whose it is, who holds it, and whether the editor has its program.
import { html, nothing } from "lit";
import { StackstepError } from "stackstep";
import { isBlank, taking } from "../session/deployed-program.ts";
import { SessionElement } from "../session/element.ts";
import { holderText, titleOf } from "../session/update-words.ts";
import { messageOf, notice } from "../ui/notices.ts";
import { action } from "../ui/section.ts";
import { plural } from "../ui/values.ts";
import { emptyProgram } from "../workspace/example.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { askToJoin } from "./join-dialog.ts";
import { offeredYaml } from "./team.ts";

/** Why the backend cannot be read, for the page or for a dialog. */
export function troubleText(error: unknown) {
  const code = error instanceof StackstepError ? error.code : "";
  const title = code === "unauthorized" ? "The gateway refuses you." : "The team's backend cannot be read.";
  return html`<strong>${title}</strong> ${messageOf(error)}`;
}

class TeamBanners extends SessionElement {
  static override properties = { workspace: { attribute: false } };
  declare workspace: Workspace;

  protected override render() {
    return html`<div role="status">${this.trouble() ?? this.holder()}</div>
      ${this.session.running ? nothing : (this.noProgram() ?? this.newerProgram())}`;
  }

  private trouble() {
    const { workspace, session } = this;
    const { trouble } = session.lookout;
    if (!trouble) return undefined;
    const code = trouble instanceof StackstepError ? trouble.code : "";
    if (code === "wrong-passphrase" || code === "passphrase-required") {
      const reopen = action("Enter the new one…", () => workspace.select(session.key));
      return notice("error", html`<strong>This stack's passphrase has been changed.</strong>`, reopen);
    }
    if (code === "not-found") return notice("error", html`<strong>This stack has been removed or renamed.</strong>`);
    const text = html`${troubleText(trouble)} <p>What you see may be out of date. The page keeps trying.</p>`;
    const rejoin = action("Use a new link…", () => askToJoin(workspace));
    return notice("error", text, code === "unauthorized" ? rejoin : nothing);
  }

  private holder() {
    const { working, view } = this.session;
    const { running } = view.info;
    if (!running || working) return nothing;
    return notice(
      "warn",
      html`<strong>${holderText(running)}.</strong> Nobody else can change the stack until that ends.`,
    );
  }

  private noProgram() {
    const { session, workspace } = this;
    if (!isBlank(session.draft)) return undefined;
    const { project, mode } = session.stack;
    const { resources } = session.view.info;
    const { team } = workspace;
    const offered = team && offeredYaml(team, project);
    const offer = offered ? action("Use the gateway's program", () => session.edit({ yaml: offered })) : nothing;
    if (resources === 0) {
      const begin = action("Start a program", () => session.edit({ yaml: emptyProgram(project, mode) }));
      return notice("info", "The editor has no program for this stack yet.", [offer, begin]);
    }
    const text = html`<strong>Open or paste this stack's own Pulumi.yaml.</strong> Its history holds no program,
      and another one would delete its ${plural(resources, "resource")}.`;
    return notice("info", text, offer);
  }

  private newerProgram() {
    const { session } = this;
    const { newer } = session;
    if (!newer) return nothing;
    const { update, program } = newer;
    const what = program ? "another program" : "a program that history does not hold";
    const text = html`<strong>${update.author ?? "Someone"} has deployed ${what}</strong> (${titleOf(update)}).
      Deploying yours may undo that.`;
    return notice("warn", text, [
      program ? action("Take theirs", () => session.edit(taking(newer))) : nothing,
      action("Keep mine", () => session.edit({ base: update.started, edited: true })),
    ]);
  }
}

customElements.define("team-banners", TeamBanners);
