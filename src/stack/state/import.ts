// Replaces a stack's state with a file's.
import type { ImportOptions } from "../../api/stack.ts";
import { labelOf } from "../../backend/errors.ts";
import type { State } from "../../backend/port.ts";
import { openDeployment } from "../../formats/deployment-secrets.ts";
import { unpacked } from "../../formats/gzip.ts";
import { checkSize } from "../../formats/limits.ts";
import { readDeployment } from "../../formats/read-deployment.ts";
import { addTo } from "../../graph/order.ts";
import { StackstepError } from "../../model/errors.ts";
import { isEmpty, type ResourceState, type Snapshot } from "../../model/resource.ts";
import { isProviderType, packageOf } from "../../model/urn.ts";
import { hasSealedSecrets } from "../../secrets/crypter.ts";
import { stackOf } from "../../state/edits.ts";
import { checkIntegrity } from "../../state/integrity.ts";
import { storedBytes } from "../runs/capacity.ts";
import { type Selection, stateOf } from "../workspace.ts";
import { asWriter, mirror } from "../writing.ts";

const NAME = "The state";
const LISTED = 20;

export async function contentOf(file: string | Uint8Array | Blob, name: string): Promise<string | Uint8Array> {
  if (typeof file === "string" || ArrayBuffer.isView(file)) return file;
  if (!(file instanceof Blob))
    throw new StackstepError("invalid-argument", `${name} must be given as text, a Uint8Array or a Blob`);
  checkSize(file.size, name);
  return new Uint8Array(await file.arrayBuffer());
}

function warningsFor({ snapshot, previewOnly, sealed }: State, { options }: Selection): string[] {
  const faults = checkIntegrity(snapshot.resources).map((fault) => fault.message);
  const warnings = faults.slice(0, LISTED);
  const warn = (applies: unknown, warning: string) => applies && warnings.push(warning);
  warn(faults.length > LISTED, `${faults.length - LISTED} more integrity faults are not listed.`);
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

async function stateIn(selection: Selection, content: string | Uint8Array, options: ImportOptions) {
  const { workspace, stored } = selection;
  const document = readDeployment(typeof content === "string" ? content : await unpacked(content, NAME), NAME);
  const { secretsProvider, simulated } = document;
  if (simulated && stored.mode === "real" && !isEmpty(document.snapshot)) {
    const message = `The simulation made this state, so its objects do not exist, and ${labelOf(selection.options)} is real`;
    throw new StackstepError("wrong-mode", message);
  }
  const passphrase = options.passphrase ?? selection.options.passphrase;
  const { snapshot, carried } = options.keepSealed
    ? document
    : await openDeployment(document, passphrase, workspace.keys);
  const state: State = {
    snapshot,
    carried: { secretsProvider, rest: carried },
    previewOnly: stored.mode === "simulated" && !simulated && !isEmpty(snapshot),
    sealed: options.keepSealed && hasSealedSecrets(snapshot),
  };
  return { state, warnings: [...document.warnings, ...warningsFor(state, selection)] };
}

const hasObject = ({ custom, type, external, pendingReplacement }: ResourceState) =>
  custom && !isProviderType(type) && !external && !pendingReplacement;

/** A renamed resource or a changed type is still the same object, but a bucket and its policy may share an ID. */
const IDENTITIES: readonly ((resource: ResourceState) => string)[] = [
  ({ urn, id }) => `${urn} ${id}`,
  ({ type, id }) => `${type} ${id}`,
  ({ type, id }) => `${packageOf(type)} ${id}`,
];

/** Each of `nexts` stands for one of `olds` at most, the likeliest. */
function unmatched(olds: readonly ResourceState[], nexts: readonly ResourceState[]): readonly ResourceState[] {
  for (const identity of IDENTITIES) {
    const free = new Map<string, ResourceState[]>();
    for (const next of nexts) addTo(free, identity(next), next);
    olds = olds.filter((old) => !free.get(identity(old))?.pop());
    nexts = [...free.values()].flat();
  }
  return olds;
}

function forgottenBy(next: Snapshot, { snapshot: old, previewOnly }: State): string[] {
  const urns = new Set([...next.resources, ...next.pending.map(({ resource }) => resource)].map(({ urn }) => urn));
  const creates = old.pending.filter(({ type, resource }) => type === "creating" && !urns.has(resource.urn));
  // A copy that can only be previewed is not the record of its objects.
  const live = previewOnly ? [] : unmatched(old.resources.filter(hasObject), next.resources.filter(hasObject));
  return [
    ...creates.map(({ resource }) => `The interrupted create of ${resource.urn} is forgotten. Its object may exist.`),
    ...live.slice(0, LISTED).map(({ urn }) => `The object of ${urn} is forgotten, and was not deleted.`),
    ...(live.length > LISTED ? [`${live.length - LISTED} more objects are forgotten.`] : []),
  ];
}

export async function importState(selection: Selection, file: string | Uint8Array | Blob, options: ImportOptions) {
  const { state, warnings } = await stateIn(selection, await contentOf(file, NAME), options);
  checkSize(storedBytes(state.snapshot), "With its secrets encrypted, the state");
  await asWriter(selection, "import", { replacing: true }, async (writer) => {
    const revision = options.revision === undefined ? undefined : (await stateOf(selection)).revision;
    if (options.revision !== revision) {
      const message = `The stack ${labelOf(selection.options)} is at revision ${revision}, and not ${options.revision}`;
      throw new StackstepError("conflict", message);
    }
    await writer.record(`Imported a state of ${state.snapshot.resources.length} resources`, (before) => {
      for (const warning of forgottenBy(state.snapshot, selection.open.unsaved?.state ?? before))
        warnings.push(warning);
      return { state };
    });
    await mirror(selection, ["The state was replaced all the same.", ...warnings].join(" "));
  });
  return { warnings };
}
