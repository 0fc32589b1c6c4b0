// What an engine remembers of a stack between calls.
import type { Connection } from "../api/engine.ts";
import type { PackageSchema } from "../ports/packages.ts";
import type { Crypter } from "../secrets/crypter.ts";
import { keyCrypter } from "../secrets/passphrase.ts";
import type { Backend } from "../store/backend.ts";
import { cipherOf } from "../store/cipher.ts";
import type { GroupJournal } from "../store/group-journal.ts";
import { stackLayout } from "../store/layout.ts";
import {
  checkVersion,
  type Head,
  readHead,
  readState,
  type StackRecords,
  type StoredState,
} from "../store/state-log.ts";
import type { UpdateEnd } from "../store/update-log.ts";
import type { LoadedCloud } from "./providers/simulated.ts";

export class OpenStack {
  readonly records: StackRecords;
  /** Seals what is handed out and may come back, such as a saved plan. */
  readonly crypter: Crypter;
  /** The run whose last outcomes the store refused. */
  unsaved: { readonly journal: GroupJournal; readonly end: UpdateEnd } | undefined;
  /** Present while this engine holds the stack's lock. */
  writer: { crash(): Promise<void> } | undefined;
  /** As it was last given, with the header functions that cannot be stored. */
  connection: Connection | undefined;
  cloud: Promise<LoadedCloud> | undefined;
  /** The runs under way that may change the cloud. */
  runs = 0;
  /** What the stack's providers answered to GetSchema, by package and version. */
  readonly providerSchemas = new Map<string, { readonly schema?: PackageSchema; unstored?: string | undefined }>();
  #cached: StoredState | undefined;

  constructor(backend: Backend, id: string, key: CryptoKey) {
    this.records = { ...backend, id, layout: stackLayout(id), cipher: cipherOf(key) };
    this.crypter = keyCrypter(key);
  }

  remember(state: StoredState): void {
    this.#cached = state;
  }

  /** The state in the store. While its revision is the same, this costs one small read. */
  async stored(): Promise<{ head: Head; state: StoredState }> {
    const head = await readHead(this.records);
    if (!head.open && this.#cached?.revision === head.revision) return { head, state: this.#cached };
    const state = await readState(this.records, head);
    if (!head.open) this.#cached = state;
    return { head, state };
  }

  /** The state as well as this engine knows it, or as it was after an update. */
  async state(version?: number): Promise<StoredState> {
    if (version === undefined) return this.unsaved?.journal.log.state() ?? (await this.stored()).state;
    const head = await readHead(this.records);
    checkVersion(head, version);
    return readState(this.records, head, version);
  }
}
