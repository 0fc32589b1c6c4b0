// All that goes into a plan: the program, and the settings around it.
import { html, nothing } from "lit";
import { editorView } from "../panels/editor-view.ts";
import { compact } from "../routes.ts";
import { attempt, notice, notify } from "../ui/notices.ts";
import { action } from "../ui/section.ts";
import { tabs } from "../ui/tabs.ts";
import type { Workspace } from "../workspace/workspace.ts";
import "./config-panel.ts";
import "./options-panel.ts";
import { openScript } from "../files/project.ts";
import { isTypeScript, projectIn } from "../scene/program-text.ts";
import { giveOwnStack } from "../workspace/own-stack.ts";
import { askForScript } from "./files-panel.ts";
import { policiesPanel } from "./policies-panel.ts";
import "./schemas-panel.ts";
import { SessionElement } from "../session/element.ts";

export type SourceTab = "program" | "config" | "files" | "options" | "policies" | "schemas";

export class SourcePane extends SessionElement {
  static override properties = { workspace: { attribute: false }, tab: { state: true } };
  declare workspace: Workspace;
  declare tab: SourceTab | undefined;

  protected override render() {
    if (compact) return this.program(true);
    const { draft, view } = this.session;
    const { options = {} } = draft;
    const current = this.tab ?? "program";
    const chosen = Object.values(options).filter((value) => (Array.isArray(value) ? value.length > 0 : value));
    const items = [
      { id: "program", label: "Program" },
      { id: "config", label: "Config", count: Object.keys(view.config).length },
      { id: "files", label: "Files", count: Object.keys(draft.files ?? {}).length },
      { id: "options", label: "Options", count: chosen.length },
      { id: "policies", label: "Policies", count: draft.policies?.length },
      { id: "schemas", label: "Schemas" },
    ] as const;
    const select = (tab: SourceTab) => {
      this.tab = tab;
    };
    // The editor stays in the page behind the other tabs, so it keeps its undo history and its place.
    return tabs({ label: "Inputs", items, current, select }, [
      this.program(current === "program"),
      this.panel(current),
    ]);
  }

  private panel(tab: SourceTab) {
    const { session } = this;
    return {
      program: nothing,
      config: html`<config-panel .session=${session}></config-panel>`,
      files: html`<files-panel .session=${session} @show-program=${this.showProgram}></files-panel>`,
      options: html`<options-panel .session=${session}></options-panel>`,
      policies: policiesPanel(session),
      schemas: html`<schemas-panel .session=${session}></schemas-panel>`,
    }[tab];
  }

  private program(shown: boolean) {
    const { session } = this;
    const { draft, planner, run } = session;
    if (draft.hosted) {
      return html`<div class="section" ?hidden=${!shown}>
        ${notice(
          "info",
          "This stack runs the program that its gateway hosts. Edit that program in its own folder, then preview.",
          action(isTypeScript(draft) ? "Use the editor's program instead" : "Use YAML instead", () =>
            session.edit({ hosted: false }),
          ),
        )}
      </div>`;
    }
    const result = run?.result?.status === "failed" ? run.result : planner.result;
    const addFile = compact ? undefined : () => askForScript(session);
    return html`<div class="fill" ?hidden=${!shown} @script-paste=${this.takeScript}>
      ${editorView(session, { draft, changes: planner.changes, diagnostics: result?.diagnostics, addFile })}
      <div class="banners column">${this.otherProject()}</div>
    </div>`;
  }

  private showProgram() {
    this.tab = "program";
  }

  private takeScript(event: CustomEvent<string>) {
    event.preventDefault();
    void attempt(async () => notify(await openScript(this.workspace, this.session, event.detail)));
  }

  private otherProject() {
    const { session, workspace } = this;
    const project = projectIn(session.draft.yaml);
    if (!project || project === session.stack.project || compact) return nothing;
    const text = html`This program is named <strong>${project}</strong>, and this stack belongs to
      <strong>${session.stack.project}</strong>.`;
    return notice(
      "info",
      text,
      action("Give it its own stack", () => giveOwnStack(workspace, session, project)),
    );
  }
}

customElements.define("source-pane", SourcePane);
