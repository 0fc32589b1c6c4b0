// Shows a modal dialog, and resolves to whether it was confirmed.
import { html, nothing, render } from "lit";
import { messageOf, notice } from "./notices.ts";

export interface Question {
  readonly title: string;
  readonly body: unknown;
  /** The label of the button that says yes. Without it the dialog only informs. */
  readonly confirm?: string;
  readonly danger?: boolean;
  /** Does the work. If it throws, the dialog shows why and stays open with what was typed. */
  submit?(form: FormData): unknown;
}

let asked = 0;

export function ask({ title, body, confirm, danger, submit }: Question): Promise<boolean> {
  const dialog = document.createElement("dialog");
  const titleId = `dialog-title-${++asked}`;
  let busy = false;

  async function onSubmit(event: SubmitEvent) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    try {
      await submit?.(new FormData(event.target as HTMLFormElement));
      dialog.close("confirmed");
    } catch (error) {
      show(messageOf(error));
    }
    busy = false;
  }

  function show(error?: string) {
    const content = html`
      <form class="column" autocomplete="off" @submit=${onSubmit}>
        <h2 id=${titleId}>${title}</h2>
        ${body} ${error ? html`<div role="alert">${notice("error", error)}</div>` : nothing}
        <div class="row buttons">
          <button type="button" @click=${() => dialog.close()}>${confirm ? "Cancel" : "Close"}</button>
          ${confirm ? html`<button class="primary ${danger ? "danger" : ""}">${confirm}</button>` : nothing}
        </div>
      </form>
    `;
    render(content, dialog);
  }

  show();
  dialog.setAttribute("aria-labelledby", titleId);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "confirmed");
    });
  });
}

/** Closes the dialog that holds the control which was used. */
export const closeDialog = (event: Event): void => (event.target as Element).closest("dialog")?.close();
