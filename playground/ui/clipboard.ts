// Puts a text on the clipboard.
import { ask } from "./dialog.ts";
import { textArea } from "./forms.ts";
import { notify } from "./notices.ts";

/** Resolves to whether the browser allowed it. */
export const tryCopying = async (text: string): Promise<boolean> =>
  navigator.clipboard?.writeText(text).then(
    () => true,
    () => false,
  );

export async function copyText(label: string, text: string): Promise<void> {
  if (await tryCopying(text)) notify(`${label}, is on the clipboard.`);
  else await ask({ title: "Copy it from here", body: textArea(label, "text", text, 14) });
}
