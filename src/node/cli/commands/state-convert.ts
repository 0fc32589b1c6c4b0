import { writeDeployment } from "../../../formats/deployment.ts";
import { hasOpenSecrets, hasSealedSecrets } from "../../../secrets/crypter.ts";
import { stackOf } from "../../../state/edits.ts";
import { throughLinks } from "../../disk/files.ts";
import { defineCommand } from "../arguments.ts";
import { readExistingState } from "../disk/state-file.ts";
import { openKeys } from "../keys.ts";
import { warn } from "../terminal.ts";

export const convert = defineCommand(
  {
    name: "state convert",
    operands: ["FILE"],
    about: "Imports a state of any version into a store, and prints its export. Secrets stay as they came.",
    flags: {},
  },
  async ([name = ""], _, terminal) => {
    const { document } = await readExistingState(await throughLinks(name), await openKeys(terminal));
    const { createEngine } = await import("../../../stack/engine.ts");
    const engine = await createEngine({ storage: "memory" });
    try {
      const mode = document.simulated ? "simulated" : "real";
      const stack = await engine.createStack({ project: "project", stack: "dev", ...stackOf(document.snapshot), mode });
      const text = writeDeployment(document, { showSecrets: true });
      const { warnings } = await stack.import(text, { keepSealed: true });
      for (const warning of warnings) warn(terminal, warning);
      const showSecrets = hasOpenSecrets(document);
      // A store exports all its secrets in one form, which a file that has both cannot reach without its passphrase.
      terminal.out(showSecrets && hasSealedSecrets(document) ? text : await stack.export({ showSecrets }));
    } finally {
      await engine.close();
    }
    return 0;
  },
);
