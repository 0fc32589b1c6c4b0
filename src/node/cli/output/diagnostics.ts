// What a crash left unsettled, as text.
import type { Snapshot } from "../../../entries/common.ts";

export const pendingLines = ({ pending }: Snapshot): string[] =>
  pending.map(({ id, type, resource }) => `pending: ${type} ${resource.urn} (operation ${id})`);
