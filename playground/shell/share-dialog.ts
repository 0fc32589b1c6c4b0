// Makes a link to the open scene, without its secrets.
import { html, nothing, render } from "lit";
import { openEngine } from "stackstep";
import { pageUrl } from "../routes.ts";
import { codeOf, type Draft } from "../scene/draft.ts";
import { writeScene } from "../scene/link.ts";
import { isTypeScript } from "../scene/program-text.ts";
import { essentialFiles } from "../scene/project-secrets.ts";
import type { Scene } from "../scene/scene.ts";
import { planDifference, type SharingTools, sceneToShare } from "../scene/sharing.ts";
import type { Session } from "../session/session.ts";
import { tryCopying } from "../ui/clipboard.ts";
import { ask } from "../ui/dialog.ts";
import { checkbox } from "../ui/forms.ts";
import { icon } from "../ui/icons.ts";
import { messageOf, notice } from "../ui/notices.ts";
import { plural } from "../ui/values.ts";

/** Chat programs and mail clients begin to cut links at about this length. */
const LONG_LINK = 8000;

async function literalsOf(draft: Draft) {
  if (!isTypeScript(draft)) return undefined;
  return (await (await import("../editor/typescript/client.ts")).languageService()).literals(codeOf(draft));
}

async function withTools<T>(use: (tools: SharingTools) => Promise<T>): Promise<T> {
  const scratch = await openEngine({ storage: "memory" });
  return use({ scratch, literalsOf }).finally(() => scratch.close({ abrupt: true }));
}

export const stepperLink = (session: Session): Promise<string> =>
  withTools(async (tools) => `#/learn/scene/${await writeScene((await sceneToShare(session, tools)).scene)}`);

function copyField(label: string, value: string) {
  const copy = async (event: Event) => {
    const button = event.currentTarget as HTMLElement;
    (button.previousElementSibling as HTMLInputElement).select();
    const copied = await tryCopying(value);
    (button.lastElementChild as HTMLElement).textContent = copied ? "Copied" : "Press Ctrl+C";
  };
  return html`<div class="field">
    <span aria-hidden="true">${label}</span>
    <div class="row">
      <input class="grow" readonly aria-label=${label} .value=${value} />
      <button type="button" @click=${copy}>${icon("link")}<span aria-live="polite">Copy</span></button>
    </div>
  </div>`;
}

function checkView(difference: string | undefined, lacksFiles: boolean) {
  if (!difference) return notice("good", "Checked: the link opens with the plan that you see.");
  const why = lacksFiles
    ? "Including the files may mend that."
    : "It has no schemas, and cannot keep all that follows from a secret.";
  return notice("warn", `The link opens with another plan than yours. ${difference} ${why}`);
}

async function offerLink(session: Session, tools: SharingTools): Promise<void> {
  const body = Object.assign(document.createElement("div"), { className: "column" });
  const waiting = html`<p class="line muted" role="status">${icon("spinner")}Hiding secrets, and checking the link's plan…</p>`;
  const include = { state: true, files: false };
  let updates: Promise<void> = Promise.resolve();

  function show({ scene, hidden }: Awaited<ReturnType<typeof sceneToShare>>) {
    const essential = essentialFiles(scene);
    const fileCount = Object.keys(scene.files ?? {}).length - Object.keys(essential).length;
    const secrets =
      hidden > 0
        ? `${plural(hidden, "secret")} in the program ${hidden === 1 ? "became a placeholder" : "became placeholders"}, as did all in config and state.`
        : "Every secret becomes a placeholder. Text that nothing marks as secret is shared as it is.";
    const draw = (link: unknown) => {
      const state = checkbox("Include the state and the simulated cloud", {
        checked: include.state,
        hint: "So that they see the plan that you see.",
        change: (state) => update({ state }),
      });
      const files = checkbox(
        `Include ${plural(fileCount, Object.keys(essential).length > 0 ? "other file" : "file")}`,
        {
          checked: include.files,
          hint: "Look through them first: only the secrets that are known are replaced.",
          change: (files) => update({ files }),
        },
      );
      const content = html`
        <p>The scene travels inside the link, so no server sees it. Whoever opens it gets a simulated copy.</p>
        ${notice(hidden > 0 ? "warn" : "info", secrets)}
        ${scene.state ? state : html`<p>This stack describes real infrastructure, so its state, config and connection stay here.</p>`}
        ${fileCount > 0 ? files : nothing} ${link}`;
      render(content, body);
    };

    async function linkView() {
      const chosen: Scene = {
        ...scene,
        ...(!include.files && { files: Object.keys(essential).length > 0 ? essential : undefined }),
        ...(!include.state && { state: undefined, objects: undefined }),
      };
      const hash = `#/scene/${await writeScene(chosen)}`;
      const frame = `<iframe src="${pageUrl(hash, "?embed")}" title="Stackstep" width="100%" height="560"></iframe>`;
      const checked =
        chosen.state && checkView(await planDifference(session, tools, chosen), fileCount > 0 && !include.files);
      return html`${checked} ${copyField("Link", pageUrl(hash))} ${copyField("To embed it in a page", frame)}
        ${hash.length > LONG_LINK ? notice("warn", `This link has ${plural(hash.length, "character")}, and some programs will cut it short.`) : nothing}`;
    }

    let newest = 0;
    function update(change: Partial<typeof include>) {
      const turn = ++newest;
      Object.assign(include, change);
      draw(waiting);
      // One at a time, as each copy has the stack's name.
      updates = updates.then(async () => {
        const view = await linkView().catch((error) => notice("error", messageOf(error)));
        if (turn === newest) draw(view);
      });
    }
    update({});
  }

  render(waiting, body);
  sceneToShare(session, tools).then(show, (error) => render(notice("error", messageOf(error)), body));
  await ask({ title: "Share this scene", body });
}

export const showShareDialog = (session: Session): Promise<void> => withTools((tools) => offerLink(session, tools));
