// Makes a link to the open scene, without its secrets.
import { html, nothing, render } from "lit";
import { pageUrl } from "../routes.ts";
import { codeOf, type Draft } from "../scene/draft.ts";
import { writeScene } from "../scene/link.ts";
import { isTypeScript } from "../scene/program-text.ts";
import { essentialFiles } from "../scene/project-secrets.ts";
import { captureScene, type Scene } from "../scene/scene.ts";
import { withoutSecrets } from "../scene/secrets.ts";
import { outcomeOf } from "../session/outcome.ts";
import type { Session } from "../session/session.ts";
import { ask } from "../ui/dialog.ts";
import { checkbox } from "../ui/forms.ts";
import { icon } from "../ui/icons.ts";
import { notice } from "../ui/notices.ts";
import { plural } from "../ui/values.ts";

/** Chat programs and mail clients begin to cut links at about this length. */
const LONG_LINK = 8000;

/** What the engine knows to be secret. Sharing never calls a real provider, so there the state has to do. */
async function openSecrets(session: Session, draft: Draft): Promise<unknown> {
  const { stack, simulated } = session;
  const open = { showSecrets: true };
  const whole = await session.program({ yaml: draft.yaml, files: draft.files, placeholders: true });
  return Promise.all([
    stack.snapshot(open),
    stack.getConfig(open),
    simulated && outcomeOf(stack.preview({ ...whole, ...open }), true),
  ]);
}

async function literalsOf(draft: Draft) {
  if (!isTypeScript(draft)) return undefined;
  return (await (await import("../editor/typescript/client.ts")).languageService()).literals(codeOf(draft));
}

async function shareable(session: Session) {
  const { stack, draft } = session;
  const [scene, known, code] = await Promise.all([
    captureScene(stack, draft),
    openSecrets(session, draft),
    literalsOf(draft),
  ]);
  return withoutSecrets(scene, known, code);
}

export const stepperLink = async (session: Session): Promise<string> =>
  `#/learn/scene/${await writeScene((await shareable(session)).scene)}`;

function copyField(label: string, value: string) {
  const copy = async (event: Event) => {
    const button = event.currentTarget as HTMLElement;
    (button.previousElementSibling as HTMLInputElement).select();
    const copied = await navigator.clipboard?.writeText(value).then(
      () => true,
      () => false,
    );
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

export async function showShareDialog(session: Session): Promise<void> {
  const { scene, hidden } = await shareable(session);
  const essential = isTypeScript(scene) ? essentialFiles(scene) : undefined;
  const fileCount = Object.keys(scene.files ?? {}).length - Object.keys(essential ?? {}).length;
  const include = { state: true, files: false };
  const body = Object.assign(document.createElement("div"), { className: "column" });

  async function update(change: Partial<typeof include> = {}) {
    Object.assign(include, change);
    const chosen: Scene = {
      ...scene,
      ...(!include.files && { files: essential }),
      ...(!include.state && { state: undefined, objects: undefined }),
    };
    const hash = `#/scene/${await writeScene(chosen)}`;
    const frame = `<iframe src="${pageUrl(hash, "?embed")}" title="Stackstep" width="100%" height="560"></iframe>`;
    const secrets =
      hidden > 0
        ? `${plural(hidden, "secret")} in the program ${hidden === 1 ? "became a placeholder" : "became placeholders"}, as did all in config and state.`
        : "Every secret becomes a placeholder. Text that nothing marks as secret is shared as it is.";
    const content = html`
      <p>The scene travels inside the link, so no server sees it. Whoever opens it gets a simulated copy.</p>
      ${notice(hidden > 0 ? "warn" : "info", secrets)}
      ${
        scene.state
          ? checkbox("Include the state and the simulated cloud", {
              checked: include.state,
              hint: "So that they see the plan that you see.",
              change: (state) => update({ state }),
            })
          : html`<p>This stack describes real infrastructure, so its state, config and connection stay here.</p>`
      }
      ${
        fileCount > 0
          ? checkbox(`Include ${plural(fileCount, essential ? "other file" : "file")}`, {
              checked: include.files,
              hint: "Look through them first: only a file that the program reads as a secret is replaced.",
              change: (files) => update({ files }),
            })
          : nothing
      }
      ${copyField("Link", pageUrl(hash))} ${copyField("To embed it in a page", frame)}
      ${hash.length > LONG_LINK ? notice("warn", `This link has ${plural(hash.length, "character")}, and some programs will cut it short.`) : nothing}
    `;
    render(content, body);
  }

  // A state too large for a link should not stop the program from being shared.
  await update().catch(() => update({ state: false }));
  await ask({ title: "Share this scene", body });
}
