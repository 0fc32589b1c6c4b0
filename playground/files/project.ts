// Opens a whole project: a folder, a zip, the files of one, or just its index.ts.
import { html } from "lit";
import { decodeText } from "stackstep";
import { isPulumiScript, isScript } from "../editor/file-kinds.ts";
import { compact } from "../routes.ts";
import type { Draft } from "../scene/draft.ts";
import { isTypeScript } from "../scene/program-text.ts";
import { sameProgram } from "../session/deployed-program.ts";
import { stackName } from "../session/names.ts";
import type { Session } from "../session/session.ts";
import { ask } from "../ui/dialog.ts";
import { choice, text } from "../ui/forms.ts";
import { notify } from "../ui/notices.ts";
import { plural } from "../ui/values.ts";
import { scriptProgram } from "../workspace/example.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { encodeFiles, MAX_FOLDER_BYTES } from "./folder.ts";
import { named, unzip } from "./trees.ts";

const PROJECT_FILE = /^Pulumi\.ya?ml$/i;
const CONFIG_FILE = /^Pulumi\.([^/]+)\.ya?ml$/i;
const STATE_FILE = /^([^/]+)\.state\.json$/;
/** Of a program that has no Pulumi.yaml. */
const NAMELESS = "typescript";

const folderOf = ({ name }: File) => name.replace(/[^/]*$/, "");
const baseOf = ({ name }: File) => name.replace(/.*\//, "");
const read = async (file: File) =>
  decodeText(new Uint8Array(await file.slice(0, MAX_FOLDER_BYTES).arrayBuffer()), file.name);
const startsProgram = async (file: File) =>
  /^index\.[jt]s$/.test(baseOf(file)) && /["']@pulumi\//.test(await read(file));

/** The outermost folders that hold a project. */
async function rootsOf(files: readonly File[]): Promise<string[]> {
  const marks = files.filter((file) => PROJECT_FILE.test(baseOf(file)));
  if (marks.length === 0) for (const file of files) if (await startsProgram(file)) marks.push(file);
  const folders = [...new Set(marks.map(folderOf))].sort();
  return folders.filter((folder) => !folders.some((other) => other !== folder && folder.startsWith(other)));
}

async function chooseRoot(roots: readonly string[]): Promise<string | undefined> {
  if (roots.length === 1) return roots[0];
  let chosen: string | undefined;
  await ask({
    title: `There are ${roots.length} projects here`,
    body: choice("Project", "root", Object.fromEntries(roots.map((root) => [root, root]))),
    confirm: "Open",
    submit(form) {
      chosen = text(form, "root");
    },
  });
  return chosen;
}

/** A program with no name gets a stack of its own where, in this one, it would plan to delete everything. */
function projectFor({ stack, simulated, shared, view }: Session): string | undefined {
  return simulated && !shared && !compact && view.info.resources > 0 ? undefined : stack.project;
}

/** Opens a pasted index.ts, and says where. */
export async function openScript(workspace: Workspace, session: Session, script: string): Promise<string> {
  const here = isTypeScript(session.draft) ? session.stack.project : projectFor(session);
  const draft = scriptProgram(here ?? NAMELESS, script);
  if (here) {
    const yaml = isTypeScript(session.draft) ? session.draft.yaml : draft.yaml;
    session.edit({ yaml, files: { ...session.draft.files, ...draft.files }, placeholders: session.simulated });
    session.showFile("index.ts");
    return "That is TypeScript, so it is in index.ts. Undo in a file brings its text back.";
  }
  const name = await workspace.freeName({ project: NAMELESS, stack: "dev" });
  await workspace.add(name, { ...draft, placeholders: true });
  return `That is TypeScript, so it has a new simulated stack, ${stackName(name)}.`;
}

/** Resolves to whether the user agreed. */
export async function replaceProgram(session: Session, draft: Draft): Promise<boolean> {
  const present = Object.keys(session.draft.files ?? {}).length;
  const question = {
    title: `Replace the program of ${stackName(session.stack)}?`,
    body: html`<p>This takes the place of the editor's program and its ${plural(present, "file")}.</p>`,
    confirm: "Replace",
    danger: true,
  };
  if (present > 0 && !sameProgram(session.draft, draft) && !(await ask(question))) return false;
  session.file = undefined;
  session.edit(draft);
  return true;
}

/** Resolves to the project's config and state, which belong in the stack that is open by then. */
async function openRoot(workspace: Workspace, session: Session, files: readonly File[]): Promise<File[]> {
  const projectFile = files.find(({ name }) => PROJECT_FILE.test(name));
  const stackOf = ({ name }: File) => (CONFIG_FILE.exec(name) ?? STATE_FILE.exec(name))?.[1];
  const own = files.filter((file) => file !== projectFile && !stackOf(file));
  const written = projectFile && (await read(projectFile));
  const project = written ? (await import("stackstep/yaml")).projectNameOf(written) : projectFor(session);
  const yaml = written ?? scriptProgram(project ?? NAMELESS, "").yaml;
  const draft = { yaml, files: await encodeFiles(own.map((file) => [file.name, file])) };
  const stacks = files.flatMap((file) => stackOf(file) ?? []);
  let { stack } = session.stack;
  if (project === session.stack.project) {
    if (!(await replaceProgram(session, draft))) return [];
    notify(`The editor has the project, with ${plural(own.length, "file")}.`);
  } else {
    stack = stacks.includes("dev") ? "dev" : (stacks.sort()[0] ?? "dev");
    const name = await workspace.freeName({ project: project ?? NAMELESS, stack });
    await workspace.add(name, { ...draft, placeholders: isTypeScript(draft) || undefined });
    notify(`Opened the project in a new simulated stack, ${stackName(name)}.`);
  }
  // A state names its stack, and would leave this one for that.
  const fits = (file: File) => CONFIG_FILE.test(file.name) || workspace.session?.stack.stack === stack;
  return files.filter((file) => stackOf(file) === stack && fits(file));
}

/** Loose files are a project if they are code, unless they are code for the program that is open. */
async function areLooseProject(files: readonly File[], session: Session): Promise<boolean> {
  if (files.some(({ name }) => name.includes("/"))) return true;
  const projectFile = files.find(({ name }) => PROJECT_FILE.test(name));
  if (projectFile) return files.some(({ name }) => isScript(name)) && isTypeScript({ yaml: await read(projectFile) });
  return !isTypeScript(session.draft);
}

/** Opens the project that the files hold, if they hold one. Resolves to the files that are still to be opened. */
export async function openProject(workspace: Workspace, given: readonly File[]): Promise<readonly File[]> {
  const { session } = workspace;
  const [first] = given;
  if (!session || !first) return given;
  const isZip = given.length === 1 && /\.zip$/i.test(first.name);
  const files = isZip ? await unzip(first) : given;
  const roots = isZip || (await areLooseProject(files, session)) ? await rootsOf(files) : [];
  if (roots.length > 0) {
    const root = await chooseRoot(roots);
    if (root === undefined) return [];
    const inside = files.filter(({ name }) => name.startsWith(root));
    return openRoot(
      workspace,
      session,
      inside.map((file) => named(file.name.slice(root.length), file)),
    );
  }
  const script = given.length === 1 && isScript(first.name) && !isTypeScript(session.draft) && (await read(first));
  if (!script || !isPulumiScript(script)) return given;
  notify(await openScript(workspace, session, script));
  return [];
}
