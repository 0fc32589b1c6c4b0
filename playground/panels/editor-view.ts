// The editor and its list of files, wired to a session.
import { html } from "lit";
import { guard } from "lit/directives/guard.js";
import { live } from "lit/directives/live.js";
import type { ResourceChange, SourceRange } from "stackstep";
import { PROJECT_FILE } from "../editor/file-kinds.ts";
import "../editor/program-editor.ts";
import type { ProgramEditor } from "../editor/program-editor.ts";
import { codeOf, type Draft, textOf, withText } from "../scene/draft.ts";
import { sourcesOf } from "../scene/program-text.ts";
import type { Session } from "../session/session.ts";
import { type FileList, fileList, fileToShow } from "./file-list.ts";

interface Editing extends Pick<FileList, "diagnostics" | "addFile"> {
  readonly draft: Draft;
  readonly changes?: readonly ResourceChange[] | undefined;
  readonly readOnly?: boolean;
}

const fileOf = (range: SourceRange | undefined) => range?.file ?? PROJECT_FILE;

/** Its parent is a flex column. */
export function editorView(session: Session, { draft, changes, diagnostics, readOnly, addFile }: Editing) {
  const file = fileToShow(draft, session.file);
  const project = () => ({
    texts: () => codeOf(draft),
    // A schema may have been added whenever the view has been read again.
    declarations: () => session.scripts.declarations(draft, session.view.info),
  });
  const edit = ({ detail }: CustomEvent<string>) => {
    // An edit of Pulumi.yaml can change which file comes first.
    session.file = file;
    session.edit(withText(session.draft, file, detail));
  };
  return html`${fileList(draft, { file, diagnostics, addFile, choose: (path) => session.showFile(path) })}
    <program-editor
      .file=${file}
      .value=${live(textOf(draft, file))}
      .engine=${session.engine}
      .project=${guard([draft, session.view.info], project)}
      .readOnly=${readOnly}
      .diagnostics=${guard([diagnostics, file], () => diagnostics?.filter(({ range }) => fileOf(range) === file))}
      .changes=${guard([changes, file], () => changes?.filter(({ source }) => fileOf(source?.range) === file))}
      @edit=${edit}
      @resource-select=${({ detail }: CustomEvent<string>) => session.select(detail)}
    ></program-editor>`;
}

/** Opens a range's file in the editor, at that place. */
export function showPlace(session: Session, range: SourceRange): void {
  if (!sourcesOf(session.draft).includes(fileOf(range))) return;
  session.showFile(fileOf(range));
  document.querySelector<ProgramEditor>("program-editor")?.reveal(range);
}
