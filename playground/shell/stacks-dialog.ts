// Lists, makes, renames and removes stacks.
import { html, nothing } from "lit";
import type { StackSummary } from "stackstep";
import { sameStack, stackName } from "../session/names.ts";
import type { Session } from "../session/session.ts";
import { ask, closeDialog } from "../ui/dialog.ts";
import { checkbox, choice, field, text } from "../ui/forms.ts";
import { icon } from "../ui/icons.ts";
import { list } from "../ui/list.ts";
import { attempt } from "../ui/notices.ts";
import { plural } from "../ui/values.ts";
import { copyOf, emptyProgram } from "../workspace/example.ts";
import type { Workspace } from "../workspace/workspace.ts";

export const modeBadge = (mode: StackSummary["mode"]) =>
  mode === "real"
    ? html`<span class="badge mode real">${icon("bolt")}Real</span>`
    : html`<span class="badge mode info">${icon("flask")}Simulated</span>`;

const nameFields = ({ project, stack }: { project: string; stack: string }) => html`<div class="fields">
  ${field("Project", "project", { value: project, required: true })}
  ${field("Stack", "stack", { value: stack, required: true })}
</div>`;
const nameIn = (form: FormData) => ({ project: text(form, "project"), stack: text(form, "stack") });

async function askForNew(workspace: Workspace, { stack, draft }: Session) {
  await ask({
    title: "New simulated stack",
    body: html`${nameFields(await workspace.freeName(stack))}
    ${choice("Start from", "start", { copy: "A copy of this program", empty: "An empty program" })}`,
    confirm: "Create",
    submit(form) {
      const name = nameIn(form);
      const { yaml, files, policies, placeholders } = draft;
      const copy = text(form, "start") === "copy";
      return workspace.add(
        name,
        copy
          ? { yaml: copyOf(yaml), files, policies, placeholders }
          : { yaml: emptyProgram(name.project, "simulated") },
      );
    },
  });
}

const askToRename = (workspace: Workspace, summary: StackSummary) =>
  ask({
    title: `Rename ${stackName(summary)}`,
    body: html`<p>Its URNs and config keys change to match. No object is touched.</p>${nameFields(summary)}`,
    confirm: "Rename",
    submit: (form) => workspace.rename(summary, nameIn(form)),
  });

function askToRemove(workspace: Workspace, summary: StackSummary) {
  const orphans = summary.mode === "real" && summary.resources + summary.pending > 0;
  return ask({
    title: `Remove ${stackName(summary)}?`,
    body: html`<p>Its program, state, config and history are erased from this browser. This cannot be undone.</p>
      ${
        orphans
          ? checkbox(`Forget its ${plural(summary.resources, "real resource")}`, {
              name: "force",
              hint: "They will go on existing, with nothing to manage them. Destroy or download the stack first.",
            })
          : nothing
      }`,
    confirm: "Remove",
    danger: true,
    submit: (form) => workspace.remove(summary, summary.mode === "simulated" || form.has("force")),
  });
}

export async function showStacksDialog(workspace: Workspace, session: Session): Promise<void> {
  const stacks = await workspace.engine.listStacks();
  const then = (next: () => unknown) => (event: Event) => {
    closeDialog(event);
    void attempt(next);
  };
  const row = (summary: StackSummary) => {
    const name = stackName(summary);
    const open = sameStack(summary, session.stack);
    return html`<div class="entry stack-entry">
      <button type="button" class="summary" aria-current=${open} @click=${then(() => open || workspace.select(summary))}>
        ${icon(open ? "check" : "next")}<span class="name">${name}</span>${modeBadge(summary.mode)}
        <span class="type grow">${plural(summary.resources, "resource")}</span>
      </button>
      <button type="button" class="quiet small" aria-label="Rename ${name}" @click=${then(() => askToRename(workspace, summary))}>
        Rename
      </button>
      <button type="button" class="quiet small" aria-label="Remove ${name}" @click=${then(() => askToRemove(workspace, summary))}>
        ${icon("trash")}
      </button>
    </div>`;
  };
  await ask({
    title: "Stacks",
    body: html`${list("Stacks", stacks, stackName, row)}
      <div class="row">
        <button type="button" @click=${then(() => askForNew(workspace, session))}>${icon("plus")}New stack…</button>
        <button type="button" @click=${then(() => workspace.addExample())}>A fresh worked example</button>
      </div>
      ${
        workspace.stored
          ? html`<div class="row">
              <span class="muted grow">They are stored in this browser only.</span>
              <button type="button" class="small" @click=${then(() => workspace.askToPersist())}>Ask it to keep them</button>
            </div>`
          : nothing
      }`,
  });
}
