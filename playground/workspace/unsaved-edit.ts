// An edit whose save failed lives only in its session, so the user is asked before that closes.
import { html } from "lit";
import { StackstepError } from "stackstep";
import type { StackDraft } from "../session/drafts.ts";
import { fullName } from "../session/names.ts";
import type { Session } from "../session/session.ts";
import { ask } from "../ui/dialog.ts";
import { messageOf, notice } from "../ui/notices.ts";

const dropped = new WeakSet<StackDraft>();

/** Tries the save again. Rejects unless it works or the user gives the edit up. */
export async function saveOrDrop(session: Session | undefined): Promise<void> {
  if (!session?.unsaved || session.closed) return;
  const name = fullName(session.key);
  await session.keeper.sync().catch(async (error) => {
    if (dropped.has(session.draft)) return;
    const body = html`${notice("error", messageOf(error))}
      <p>To keep it, cancel, and copy the text or try again later.</p>`;
    if (!(await ask({ title: `The last edit of ${name} is not saved`, body, confirm: "Drop the edit", danger: true })))
      throw new StackstepError("declined", `${name} stays open, with its edit.`);
    dropped.add(session.draft);
  });
  session.keeper.requireNoConflict();
}
