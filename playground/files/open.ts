// Takes in the files that are dropped on the page, or chosen.

import { html } from "lit";
import { decodeText, StackstepError } from "stackstep";
import { isScript } from "../editor/file-kinds.ts";
import { isTypeScript } from "../scene/program-text.ts";
import { fullName, refOf, sameStack, stackName } from "../session/names.ts";
import type { Session } from "../session/session.ts";
import { ask } from "../ui/dialog.ts";
import { listed } from "../ui/list.ts";
import { messageOf, notify } from "../ui/notices.ts";
import { plural } from "../ui/values.ts";
import { withPassphrase } from "../workspace/passphrase.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { addFiles } from "./folder.ts";
import { placed } from "./named-files.ts";
import { addTarball } from "./packages.ts";
import { openProject } from "./project.ts";
import { type FileKind, type Sniffed, sniff } from "./sniff.ts";

const MAX_PROGRAM_BYTES = 16 * 2 ** 20;
const MAX_LOG_BYTES = 256 * 2 ** 20;

interface Opening extends Sniffed {
  readonly file: File;
  readonly workspace: Workspace;
  readonly session: Session;
  /** Shared by the files that came together, so that a project's state and config ask for their passphrase once. */
  readonly known: { passphrase?: string | undefined };
}

async function bytesOf(file: File, limit: number): Promise<Uint8Array> {
  if (file.size > limit) throw new StackstepError("limit-exceeded", `It is larger than ${limit / 2 ** 20} MB.`);
  return new Uint8Array(await file.arrayBuffer());
}

const unlocked = <T>({ file, known }: Opening, use: (passphrase: string | undefined) => Promise<T>) =>
  withPassphrase(
    `The secrets in ${file.name} are encrypted with a passphrase.`,
    async (passphrase = known.passphrase) => {
      const result = await use(passphrase);
      known.passphrase = passphrase;
      return result;
    },
  );

/** A program of another project gets a stack of its own: in this one, it would plan to delete everything. */
async function openProgram({ file, workspace, session }: Opening) {
  const yaml = decodeText(await bytesOf(file, MAX_PROGRAM_BYTES), file.name);
  const project = (await import("stackstep/yaml")).projectNameOf(yaml) ?? session.stack.project;
  if (project === session.stack.project) {
    session.edit({ yaml });
    return `${file.name} is in the editor. Undo there brings your text back.`;
  }
  const name = await workspace.freeName({ project, stack: "dev" });
  await workspace.add(name, { yaml });
  return `Opened ${file.name} in a new simulated stack, ${stackName(name)}.`;
}

async function openState(opening: Opening) {
  const { file, workspace, session, stack: owner = session.stack } = opening;
  const here = sameStack(owner, session.stack);
  const name = here ? session.key : refOf(owner);
  const existing = await workspace.find(name);
  const occupied = existing && existing.resources + existing.pending > 0;
  if (occupied) {
    const body = html`<p>
      ${file.name} takes the place of its ${plural(existing.resources, "resource")}. No provider is called, and history
      keeps the state as it is now.
    </p>`;
    const title = `Replace the state of ${fullName(name)}?`;
    if (!(await ask({ title, body, confirm: "Replace", danger: true }))) return undefined;
  }
  const stack = here ? session.stack : await workspace.engine.selectStack(name);
  let imported: { readonly warnings: readonly string[] } | undefined;
  try {
    imported = await unlocked(opening, (passphrase) =>
      stack.import(file, { passphrase, revision: existing?.revision }),
    );
  } finally {
    if (!imported && !existing && !here) await workspace.engine.removeStack(name, { force: true });
  }
  if (!imported) return undefined;
  if (here) await session.apply();
  else await workspace.select(name);
  const said = `Imported ${file.name} into ${fullName(name)}.`;
  const { warnings } = imported;
  if (warnings.length === 0) return said;
  await ask({ title: said, body: listed(plural(warnings.length, "warning"), warnings) });
  return undefined;
}

async function openConfig(opening: Opening) {
  const { file, session } = opening;
  const bytes = await bytesOf(file, MAX_PROGRAM_BYTES);
  const { keysIn, withoutCiphertexts } = await import("./stack-config.ts");
  const keys = keysIn(decodeText(bytes, file.name), session.stack.project);
  const replaced = keys.filter((key) => Object.hasOwn(session.view.config, key));
  const body = listed(`${file.name} sets these, which have values already`, replaced);
  if (replaced.length > 0 && !(await ask({ title: "Replace this config?", body, confirm: "Replace", danger: true })))
    return;
  const warnings: string[] = [];
  const take = (content: Uint8Array | string, passphrase?: string) =>
    session.apply(async (stack) => {
      warnings.push(...(await stack.importConfig(content, { passphrase, name: file.name })).warnings);
    });
  try {
    if (!(await unlocked(opening, (passphrase) => take(bytes, passphrase).then(() => true)))) return;
  } catch (error) {
    // Most projects keep their secrets under Pulumi Cloud's key. Only a simulation can do without them.
    if (!session.simulated || !(error instanceof StackstepError) || error.code !== "unsupported") throw error;
    const { text, leftOut } = withoutCiphertexts(decodeText(bytes, file.name));
    await take(text);
    warnings.push(`Its secrets are under a cloud or service key, and were left out: ${leftOut.join(", ")}.`);
  }
  notify([`Read ${file.name} into this stack's config.`, ...warnings].join(" "), warnings.length > 0 ? "warn" : "good");
  return undefined;
}

async function openSchema({ file, session }: Opening) {
  const { name, resources } = await session.engine.addSchema({ file });
  await session.apply();
  return `Added the schema of ${name}, with ${plural(resources, "resource type")}.`;
}

async function openLog({ file, session }: Opening) {
  session.showLog({ name: file.name, bytes: await bytesOf(file, MAX_LOG_BYTES) });
  return undefined;
}

async function openFile({ file, session }: Opening) {
  const installed = /\.tgz$/i.test(file.name) && isTypeScript(session.draft) && (await addTarball(session, file));
  if (installed) return `Added the package ${installed}.`;
  const opens = isScript(file.name) && isTypeScript(session.draft);
  if (!(await addFiles(session, [[file.name, file]]))) return undefined;
  if (opens) {
    session.showFile(file.name);
    return `${file.name} is in the editor.`;
  }
  return `${file.name} is not a program, a state, a schema or an event log, so it is now among the program's files.`;
}

/** In this order: a program or a state may open another stack, and the rest belong in that one. */
const OPENERS: Record<FileKind, (opening: Opening) => Promise<string | undefined>> = {
  program: openProgram,
  state: openState,
  config: openConfig,
  schema: openSchema,
  file: openFile,
  events: openLog,
};

/** The name of a file that came in a folder is its path. */
export async function openFiles(workspace: Workspace, given: readonly File[]): Promise<void> {
  const rest = await openProject(workspace, given);
  const inFolders = rest.filter(({ name }) => name.includes("/"));
  if (inFolders.length > 0 && workspace.session) {
    const added = await placed(
      workspace.session,
      inFolders.map((file) => [file.name, file]),
    );
    if (await addFiles(workspace.session, added))
      notify(`Added ${plural(added.length, "file")} to the program's files.`);
  }
  const files = rest.filter(({ name }) => !name.includes("/"));
  const sniffed = await Promise.all(files.map(async (file) => ({ file, ...(await sniff(file)) })));
  // Beside a project file, another program is one that it includes, such as Main.yaml.
  const programs = sniffed.filter(({ kind }) => kind === "program");
  const main = programs.find(({ file }) => /^Pulumi\./i.test(file.name)) ?? programs[0];
  for (const other of programs) if (other !== main) other.kind = "file";

  const known = {};
  for (const [kind, open] of Object.entries(OPENERS)) {
    for (const item of sniffed.filter((candidate) => candidate.kind === kind)) {
      const { session } = workspace;
      if (!session) return;
      const said = await open({ ...item, workspace, session, known }).catch((cause) => {
        throw new Error(`Could not open ${item.file.name}. ${messageOf(cause)}`, { cause });
      });
      if (said) notify(said);
    }
  }
}
