// Takes what is dropped on the page.
import { droppedFiles } from "../files/trees.ts";

/** Lets files and folders be dropped anywhere on the page. `take` gives what to do with them, or nothing while none is wanted. */
export function acceptDrops(take: () => ((files: Promise<File[]>) => void) | undefined): void {
  const wanted = (event: DragEvent) => (event.dataTransfer?.types.includes("Files") ? take() : undefined);
  const mark = (on: boolean) => document.body.classList.toggle("dropping", on);

  const over = (event: DragEvent) => {
    if (!wanted(event)) return;
    event.preventDefault();
    mark(true);
  };
  const drop = (event: DragEvent) => {
    mark(false);
    const open = wanted(event);
    if (!open) return;
    event.preventDefault();
    // The editor would paste the file's text at the cursor.
    event.stopPropagation();
    open(droppedFiles(event.dataTransfer as DataTransfer));
  };
  addEventListener("dragover", over, { capture: true });
  addEventListener("dragleave", (event) => event.relatedTarget || mark(false));
  addEventListener("drop", drop, { capture: true });
}
