// One update from history: its steps, its difference from another, and the state and program that it had.

import { html, nothing, type PropertyValues } from "lit";
import { until } from "lit/directives/until.js";
import type { UpdateSummary, YamlProgram } from "stackstep";
import { replaceProgram } from "../files/project.ts";
import { fileList, fileToShow } from "../panels/file-list.ts";
import { textOf } from "../scene/draft.ts";
import { isTypeScript } from "../scene/program-text.ts";
import { draftOfProgram } from "../session/deployed-program.ts";
import { SessionElement } from "../session/element.ts";
import { statusBadge, titleOf, whenOf } from "../session/update-words.ts";
import { ask } from "../ui/dialog.ts";
import { icon } from "../ui/icons.ts";
import { messageOf, notice, notify } from "../ui/notices.ts";
import { empty } from "../ui/section.ts";
import { tabs } from "../ui/tabs.ts";

const PARTS = [
  { id: "steps", label: "Steps" },
  { id: "compare", label: "Compare" },
  { id: "state", label: "State then" },
  { id: "program", label: "Program then" },
] as const;
type Part = (typeof PARTS)[number]["id"];

class UpdateView extends SessionElement {
  static override properties = {
    summary: { attribute: false },
    shown: { state: true },
    other: { state: true },
    file: { state: true },
  };
  declare summary: UpdateSummary;
  declare private shown: Part | undefined;
  declare private other: number | undefined;
  declare private file: string | undefined;
  private content: Promise<unknown> | undefined;

  protected override willUpdate(changed: PropertyValues) {
    if (changed.size === 0) return;
    this.content = this.load().catch((error) => html`<div class="section">${notice("error", messageOf(error))}</div>`);
  }

  protected override firstUpdated() {
    this.querySelector("button")?.focus();
  }

  protected override render() {
    const { summary, session } = this;
    const select = (id: Part) => {
      this.shown = id;
    };
    const newest = session.view.history[0] === summary;
    return html`
      <div class="row toolbar">
        <button class="quiet small" @click=${() => this.fire("back")}>${icon("back")}All updates</button>
        <h2>${titleOf(summary)}</h2>
        ${statusBadge(summary)} <span class="muted when">${[summary.author, whenOf(summary)].filter(Boolean).join(" · ")}</span>
        <button class="small" ?disabled=${newest || session.running} @click=${this.restore}>Restore this state…</button>
      </div>
      ${tabs({ label: "Update", items: PARTS, current: this.shown ?? "steps", select }, until(this.content, nothing))}
    `;
  }

  private async load() {
    const { stack } = this.session;
    const { version } = this.summary;
    if (this.shown === "compare") return this.comparison();
    if (this.shown === "state") return html`<state-panel .snapshot=${await stack.snapshot({ version })}></state-panel>`;
    const { events, program } = await stack.getUpdate(version);
    if (this.shown === "program") return program ? this.program(program) : empty("History holds no program for it.");
    return events.length > 0
      ? html`<stackstep-plan .events=${events}></stackstep-plan>`
      : empty("History holds no steps for it. Compare shows what it did to the state.");
  }

  private async comparison() {
    const { version } = this.summary;
    const others = this.session.view.history.filter((update) => update.version !== version);
    const other = this.other ?? (others.find((update) => update.version < version) ?? others[0])?.version;
    if (other === undefined) return empty("There is no other update to compare it with.");
    const [from, to] = [Math.min(version, other), Math.max(version, other)];
    const changes = await this.session.stack.diff(from, to);
    const choose = (event: Event) => {
      this.other = Number((event.target as HTMLSelectElement).value);
    };
    return html`<div class="fill">
      <label class="row toolbar">
        Compare with
        <select class="small" @change=${choose}>
          ${others.map((u) => html`<option value=${u.version} .selected=${u.version === other}>${titleOf(u)}</option>`)}
        </select>
        <span class="muted">From the state after #${from} to the state after #${to}.</span>
      </label>
      <stackstep-plan .changes=${changes}></stackstep-plan>
    </div>`;
  }

  private program(program: YamlProgram) {
    const draft = draftOfProgram(program);
    const take = () => {
      if (isTypeScript(draft)) return void replaceProgram(this.session, draft);
      this.session.edit({ yaml: draft.yaml, files: { ...this.session.draft.files, ...draft.files } });
      notify("The editor has that program now. Undo in the editor brings your text back.");
    };
    const file = fileToShow(draft, this.file);
    const choose = (path: string) => {
      this.file = path;
    };
    return html`<div class="fill">
      <div class="row toolbar"><button class="small" @click=${take}>Put it in the editor</button></div>
      ${fileList(draft, { file, choose })}
      <program-editor .file=${file} .value=${textOf(draft, file)} .readOnly=${true}></program-editor>
    </div>`;
  }

  private async restore() {
    const { version } = this.summary;
    const restored = await ask({
      title: `Restore the state after #${version}?`,
      body: html`<p>
          Only the engine's record goes back. No provider is called, so objects made since then are forgotten, and
          deleted ones do not return. Refresh afterwards to see how the cloud differs.
        </p>
        <p>To take the infrastructure back, deploy that update's program instead.</p>`,
      confirm: "Restore",
      danger: true,
      submit: () => this.session.apply((stack) => stack.restore(version)),
    });
    if (restored) this.fire("back");
  }
}

customElements.define("update-view", UpdateView);
