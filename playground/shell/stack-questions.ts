// Asks before a stack is made, renamed, moved, removed or given a passphrase.
import { html, nothing } from "lit";
import type { StackRef, StackSummary } from "stackstep";
import type { StackDraft } from "../session/drafts.ts";
import { fullName, type StackKey, stackName } from "../session/names.ts";
import type { Session } from "../session/session.ts";
import { gatewayProject, hostedDraft, offeredYaml, type Team } from "../team/team.ts";
import { ask } from "../ui/dialog.ts";
import { checkbox, choice, field, text } from "../ui/forms.ts";
import { notice, notify } from "../ui/notices.ts";
import { plural } from "../ui/values.ts";
import { copyOf, emptyProgram, emptyScript, scriptProgram } from "../workspace/example.ts";
import { newPassphraseFields, newPassphraseIn } from "../workspace/passphrase.ts";
import type { Workspace } from "../workspace/workspace.ts";

const STARTS = {
  copy: "A copy of this program",
  empty: "An empty YAML program",
  script: "An empty TypeScript program",
};
const SHARED_PASSPHRASE = html`<p class="muted">
  The passphrase encrypts the stack's secrets in this browser, and is never sent. Teammates and the Pulumi CLI need it.
</p>`;

const nameFields = ({ project, stack }: StackRef) => html`<div class="fields">
  ${field("Project", "project", { value: project, required: true })}
  ${field("Stack", "stack", { value: stack, required: true })}
</div>`;
const nameIn = (form: FormData) => ({ project: text(form, "project"), stack: text(form, "stack") });

function startIn(form: FormData, { draft }: Session, mode: StackSummary["mode"]): StackDraft {
  const [start, project] = [text(form, "start"), text(form, "project")];
  if (start === "script") return scriptProgram(project, emptyScript(mode));
  if (start !== "copy") return { yaml: emptyProgram(project, mode) };
  return { ...copyOf(draft), placeholders: mode === "simulated" && draft.placeholders };
}

export async function askForNew(workspace: Workspace, session: Session) {
  await ask({
    title: workspace.team ? "New simulated stack in this browser" : "New simulated stack",
    body: html`${nameFields(await workspace.freeName(session.stack))} ${choice("Start from", "start", STARTS)}`,
    confirm: "Create",
    submit: (form) => workspace.add(nameIn(form), startIn(form, session, "simulated")),
  });
}

export async function askForShared(workspace: Workspace, session: Session, team: Team) {
  const { backend } = team;
  const project = gatewayProject(team);
  const name = await workspace.freeName({ project: project ?? session.stack.project, stack: "dev", backend });
  const [real, simulated] = ["Real, through the gateway", "Simulated"];
  // The first is the default, and suits the program that the stack starts from.
  const modes = project || !session.simulated ? { real, simulated } : { simulated, real };
  await ask({
    title: "New stack for the team",
    body: html`${nameFields(name)}
      <div class="fields">
        ${choice("Providers", "mode", modes)}
        ${choice("Start from", "start", project ? { gateway: "The gateway's program", ...STARTS } : STARTS)}
      </div>
      ${newPassphraseFields} ${SHARED_PASSPHRASE}`,
    confirm: "Create",
    submit(form) {
      const key = { ...nameIn(form), backend };
      const mode = text(form, "mode") as StackSummary["mode"];
      const offered = () => {
        const yaml = offeredYaml(team, key.project);
        const draft = (mode === "real" && hostedDraft(team, key.project)) || (yaml && { yaml });
        if (!draft) throw new Error(`The gateway has no program for a ${mode} stack of the project ${key.project}.`);
        return draft;
      };
      const draft = text(form, "start") === "gateway" ? offered() : startIn(form, session, mode);
      return workspace.add(key, { ...draft, edited: true }, { mode, passphrase: newPassphraseIn(form) });
    },
  });
}

export const askToRename = (workspace: Workspace, key: StackKey) =>
  ask({
    title: `Rename ${fullName(key)}`,
    body: html`<p>Its URNs and config keys change to match. No object is touched.</p>${nameFields(key)}`,
    confirm: "Rename",
    submit: (form) => workspace.rename(key, nameIn(form)),
  });

export function askToRemove(workspace: Workspace, summary: StackSummary & StackKey) {
  // A team's stack may hold more than its list shows, in a journal or a checkpoint that cannot be read.
  const mayHold = summary.mode === "real" && (summary.backend || summary.resources + summary.pending > 0);
  const held = summary.resources > 0 ? `its ${plural(summary.resources, "real resource")}` : "any objects it has made";
  const from = summary.backend ? `${summary.backend}, for everyone` : "this browser";
  return ask({
    title: `Remove ${fullName(summary)}?`,
    body: html`<p>Its program, state, config and history are erased from ${from}. This cannot be undone.</p>
      ${
        mayHold
          ? checkbox(`Force its removal, and forget ${held}`, {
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

export async function askToMove(workspace: Workspace, session: Session, team: Team) {
  const { key, shared, draft, view } = session;
  const chooses = !shared && !view.info.hasPassphrase;
  const { gateway = team.gateway.url, providers = {} } = draft.endpoints ?? {};
  const elsewhere = gateway !== team.gateway.url || Object.keys(providers).length > 0;
  const moved = await ask({
    title: `Move ${fullName(key)} to ${shared ? "this browser" : "the team"}?`,
    body: html`<p>
        Its state and config go ${shared ? "from" : "to"} ${team.backend}. Its history is not kept, and no object is touched.
        ${shared ? "Your teammates lose the stack." : "Teammates get its program when you next deploy it."}
      </p>
      ${elsewhere ? notice("warn", "It will use the providers of the team's gateway, in place of its own connection.") : nothing}
      ${chooses ? [newPassphraseFields, SHARED_PASSPHRASE] : nothing}`,
    confirm: "Move",
    danger: shared,
    submit: (form) => workspace.move(session, team, chooses ? newPassphraseIn(form) : undefined),
  });
  if (moved) notify(`${stackName(key)} is now ${shared ? "in this browser only" : "the team's"}.`);
}

export async function askForPassphrase(workspace: Workspace, session: Session) {
  const changed = await ask({
    title: `A new passphrase for ${fullName(session.key)}`,
    body: html`<p>
        Its state, config and history are encrypted again, and open with this passphrase only.
        ${session.shared ? "Give it to your teammates, and to whatever runs the Pulumi CLI." : nothing}
      </p>
      ${newPassphraseFields}`,
    confirm: "Change",
    submit: (form) => workspace.changePassphrase(session, newPassphraseIn(form)),
  });
  if (changed) notify("The passphrase has been changed.");
}
