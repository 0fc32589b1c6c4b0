// What went wrong or is unsettled, as text.
import type { ErrorCode, PendingOperation } from "../../../entries/common.ts";

/** The API's messages name the cause. What to do about it is a matter of flags and variables here. */
const REMEDIES: Partial<Record<ErrorCode, string>> = {
  "passphrase-required": "Set PULUMI_CONFIG_PASSPHRASE.",
  "wrong-passphrase": "PULUMI_CONFIG_PASSPHRASE must be as when it was written.",
  locked: "--wait waits for it.",
};

export const remedyFor = (code: ErrorCode | undefined): string[] => (code && REMEDIES[code] ? [REMEDIES[code]] : []);

export const pendingLines = (pending: readonly PendingOperation[]): string[] =>
  pending.map(({ id, type, resource }) => `pending: ${type} ${resource.urn} (operation ${id})`);
