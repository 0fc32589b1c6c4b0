// Moves another project's program, which was pasted into a stack, to a stack of its own.
import { isTypeScript } from "../scene/program-text.ts";
import { lastDeployed, readDeployment } from "../session/deployed-program.ts";
import { stackName } from "../session/names.ts";
import type { Session } from "../session/session.ts";
import { notify } from "../ui/notices.ts";
import { holdsSecret } from "../ui/values.ts";
import { copyOf, emptyProgram } from "./example.ts";
import type { Workspace } from "./workspace.ts";

async function ownProgram({ draft, stack, view }: Session): Promise<string> {
  if (draft.displaced) return draft.displaced;
  const update = lastDeployed(view.history);
  const deployed = update && (await readDeployment(stack, update)).program?.yaml;
  return (
    deployed ??
    (isTypeScript(draft) ? `name: ${stack.project}\nruntime: nodejs\n` : emptyProgram(stack.project, stack.mode))
  );
}

/** The new stack gets a copy of the config, files and policies, and this one gets its own program back. */
export async function giveOwnStack(workspace: Workspace, session: Session, project: string): Promise<void> {
  const { stack, draft, view } = session;
  // A simulated stack with no passphrase is no place for the secrets of one that is real or has one.
  const showSecrets = session.simulated && !view.info.hasPassphrase;
  const entries = Object.entries(await stack.getConfig({ showSecrets }));
  const copied = entries.filter(([, value]) => showSecrets || !holdsSecret(value));
  const renamed = (key: string) =>
    key.startsWith(`${stack.project}:`) ? project + key.slice(stack.project.length) : key;
  const config = Object.fromEntries(copied.map(([key, value]) => [renamed(key), value]));
  const [yaml, name] = await Promise.all([ownProgram(session), workspace.freeName({ project, stack: "dev" })]);
  await workspace.add(name, { ...copyOf(draft), placeholders: draft.placeholders }, { config });
  session.edit({ yaml, displaced: undefined });
  await session.keeper.sync();
  const left = copied.length < entries.length ? " Its secrets were not copied." : "";
  const former = session.keeper.conflict ? "keeps another tab's edit" : "has its own program again";
  notify(`This is ${stackName(name)}. ${stackName(stack)} ${former}.${left}`);
}
