// `stackstep state change-passphrase`. Both passphrases come from the environment, which other users cannot see.
import { type StackRef, StackstepError } from "../../../entries/common.ts";
import { readInput, throughLinks, writeAtomically } from "../../disk/files.ts";
import { UsageError } from "../arguments.ts";
import { FLAGS } from "../flags.ts";
import { inMemory } from "../open-backend.ts";
import { passphraseOf } from "../open-state.ts";
import { change, stateCommand, type Work } from "../state-target.ts";

const NEW = "STACKSTEP_NEW_PASSPHRASE";

const configUnder = (next: string, former: string, name: string, { project, stack }: StackRef) =>
  inMemory(undefined, async (engine) => {
    const holder = await engine.selectStack({ project, stack });
    await holder.importConfig(await readInput(name), { name, passphrase: former });
    return holder.exportConfig({ passphrase: next });
  });

export const changePassphrase = stateCommand(
  {
    name: "change-passphrase",
    about: `Puts the stack under a new passphrase.\nIt is ${NEW}, or in the file that ${NEW}_FILE names.`,
    flags: {
      "config-file": { value: "FILE", help: "A Pulumi.<stack>.yaml to encrypt again with it" },
      wait: FLAGS.stack.wait,
    },
  },
  async (target, _, { "config-file": file, wait }, terminal) => {
    const [former = "", next] = [await passphraseOf(terminal), await passphraseOf(terminal, NEW)];
    if (!next) throw new UsageError(`Set ${NEW} to the new passphrase`);
    const work: Work<string[]> = async (stack) => {
      const config = file && (await configUnder(next, former, file, stack));
      await stack.changePassphrase(next);
      if (!file || !config) return ["The passphrase is changed. No Pulumi.<stack>.yaml was: that needs --config-file."];
      await writeAtomically(await throughLinks(file), config);
      return [`The passphrase is changed, in ${file} too.`];
    };
    const use = { wait, keepSealed: false };
    return change(target, use, terminal, work).catch((error) => {
      if (!file || !(error instanceof StackstepError && error.code === "wrong-passphrase")) throw error;
      // An earlier command may have changed the stack and not the file.
      return change(target, use, { ...terminal, env: { ...terminal.env, PULUMI_CONFIG_PASSPHRASE: next } }, work).catch(
        () => Promise.reject(error),
      );
    });
  },
);
