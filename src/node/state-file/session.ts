// What the parts of the state file's backend share.
import type { StackRef } from "../../api/stack.ts";
import type { Mode, StackInfo, StoredStack } from "../../backend/port.ts";
import type { PassphraseKeys } from "../../secrets/keys.ts";
import type { StateFile } from "./file.ts";
import type { Unlock } from "./secrets.ts";
import type { SideRecords } from "./side-records.ts";

/** One file, as one caller opened it. */
export interface Session {
  readonly file: StateFile;
  readonly side: SideRecords;
  readonly lock: StoredStack["lock"];
  readonly unlock: Unlock;
  readonly keys: PassphraseKeys;
  /** It follows a change that this caller makes. */
  passphrase: string | undefined;
  /** "sealed" opens secrets and writes them sealed, "unwritten" only opens them, and "untouched" does neither. */
  readonly secrets: "sealed" | "unwritten" | "untouched";
  /** A command keeps its config in memory and no history, and its stack cannot be renamed under it. */
  readonly user: "host" | "command";
  readonly historyLimit: number;
  readonly warn: (message: string) => void;
}

/** The side record `stack`. It is in the clear, so that the stack can be listed without its passphrase. */
export interface Entry extends StackRef {
  readonly mode: Mode;
  readonly tags: StackInfo["tags"];
}
