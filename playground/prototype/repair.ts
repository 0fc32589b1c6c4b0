// Checks the state's integrity, and shows what a repair would change before it makes one.
import { html } from "lit";
import type { Session } from "../session/session.ts";
import { ask } from "../ui/dialog.ts";
import { listed } from "../ui/list.ts";
import { notify } from "../ui/notices.ts";
import { plural } from "../ui/values.ts";

export async function askToRepair(session: Session): Promise<void> {
  const { faults, fixes } = await session.stack.repair();
  if (faults.length === 0) return notify("The state passes the integrity check.");
  await ask({
    title: "Repair the state?",
    body: html`${listed(plural(faults.length, "fault"), faults)} ${listed("What the repair changes", fixes)}
      <p>No provider is called, and history keeps the state as it is now.</p>`,
    confirm: "Repair",
    submit: () => session.apply((stack) => stack.repair({ apply: true })),
  });
}
