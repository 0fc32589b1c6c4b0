import type { JournalEntry } from "../model/journal.ts";

export interface Journal {
  /**
   * Resolves when this entry and all before it are durable. Entries appended close together share a commit.
   * After one failure every later append fails too.
   */
  append(entry: JournalEntry): Promise<void>;
}
