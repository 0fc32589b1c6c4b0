import type { ImportOptions } from "../../api/stack.ts";
import { readDeployment } from "../../formats/deployment.ts";
import { openDeployment, saltOf } from "../../formats/deployment-secrets.ts";
import { checkSize } from "../../formats/limits.ts";
import { StackstepError } from "../../model/errors.ts";
import { isEmpty } from "../../model/resource.ts";
import { hasSealedSecrets, openSecrets, openSnapshot } from "../../secrets/crypter.ts";
import { stackOf } from "../../state/edits.ts";
import { checkIntegrity } from "../../state/integrity.ts";
import type { State } from "../../store/state-log.ts";
import { labelOf, type Selection } from "../workspace.ts";
import { asWriter, mirror, record } from "../writing.ts";
import type { Origin } from "./export.ts";

const NAME = "The state";
const LISTED_FAULTS = 20;

export async function contentOf(file: string | Uint8Array | Blob, name: string): Promise<string | Uint8Array> {
  if (typeof file === "string" || ArrayBuffer.isView(file)) return file;
  if (!(file instanceof Blob))
    throw new StackstepError("invalid-argument", `${name} must be given as text, a Uint8Array or a Blob`);
  checkSize(file.size, name);
  return new Uint8Array(await file.arrayBuffer());
}

function warningsFor({ snapshot, previewOnly, sealed }: State, { options }: Selection): string[] {
  const faults = checkIntegrity(snapshot.resources).map((fault) => fault.message);
  const warnings = faults.slice(0, LISTED_FAULTS);
  const warn = (applies: unknown, warning: string) => applies && warnings.push(warning);
  warn(faults.length > LISTED_FAULTS, `${faults.length - LISTED_FAULTS} more integrity faults are not listed.`);
  warn(faults.length, "The state fails the integrity check. It is kept as it is, and must be repaired before any run.");
  const source = labelOf(stackOf(snapshot) ?? options);
  warn(
    source !== labelOf(options),
    `The state is that of ${source}. Its resources move to ${labelOf(options)} with the first run that changes it.`,
  );
  warn(snapshot.pending.length, `The state has ${snapshot.pending.length} pending operations to recover.`);
  warn(previewOnly, "Real providers made this state. The simulation can preview against it, and will not change it.");
  warn(sealed, "The state's secrets are carried unopened, so no run can use it.");
  return warnings;
}

async function readState(selection: Selection, content: string | Uint8Array, options: ImportOptions) {
  const document = readDeployment(content, NAME);
  const { secretsProvider, simulated } = document;
  let { snapshot, carried } = document;
  if (simulated && selection.mode === "real" && !isEmpty(snapshot)) {
    const message = `The simulation made this state, so its objects do not exist, and ${labelOf(selection.options)} is real`;
    throw new StackstepError("wrong-mode", message);
  }
  const sealed = hasSealedSecrets(snapshot);
  if (sealed && !options.keepSealed) {
    const passphrase = options.passphrase ?? selection.options.passphrase;
    const salt = saltOf(secretsProvider);
    // Without both there is no key, and this says why.
    if (passphrase === undefined || salt === undefined) snapshot = await openDeployment(document, passphrase);
    else {
      const { crypter } = await selection.workspace.keyring.derive(passphrase, salt, "the state");
      snapshot = await openSnapshot(snapshot, crypter);
      carried = await openSecrets(carried, crypter);
    }
  }
  const state: State = {
    snapshot,
    carried: { secretsProvider, rest: carried } satisfies Origin,
    previewOnly: selection.mode === "simulated" && !simulated && !isEmpty(snapshot),
    sealed: sealed && options.keepSealed,
  };
  return { state, warnings: [...document.warnings, ...warningsFor(state, selection)] };
}

export async function importState(selection: Selection, file: string | Uint8Array | Blob, options: ImportOptions) {
  const { state, warnings } = await readState(selection, await contentOf(file, NAME), options);
  await asWriter(selection, "import", { replacing: true }, async (writer) => {
    const revision = options.revision === undefined ? undefined : (await selection.open.state()).revision;
    if (options.revision !== revision) {
      const message = `The stack ${labelOf(selection.options)} is at revision ${revision}, and not ${options.revision}`;
      throw new StackstepError("conflict", message);
    }
    const log = await writer.begin(`Imported a state of ${state.snapshot.resources.length} resources`);
    const kept = new Set(
      [...state.snapshot.resources, ...state.snapshot.pending.map(({ resource }) => resource)].map(({ urn }) => urn),
    );
    for (const { type, resource } of log.state().snapshot.pending)
      if (type === "creating" && !kept.has(resource.urn))
        warnings.push(`The interrupted create of ${resource.urn} is forgotten. Its object may exist.`);
    await mirror(selection, await record(selection, log, { replacement: state }));
  });
  return { warnings };
}
