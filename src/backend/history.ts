// What every backend's history shares: a program as JSON, and telling an update that runs from one that died.
import type { YamlProgram } from "../api/operations.ts";
import type { UpdateSummary } from "../api/stack.ts";
import { fromBase64, toBase64 } from "../model/base64.ts";
import { mapValues } from "../model/values.ts";
import type { Running } from "./port.ts";

type StoredFile = string | { readonly base64: string };

export interface StoredProgram {
  readonly yaml: StoredFile;
  readonly files?: Readonly<Record<string, StoredFile>> | undefined;
  readonly placeholders?: boolean | undefined;
}

const packFile = (file: string | Uint8Array): StoredFile =>
  typeof file === "string" ? file : { base64: toBase64(file) };
const unpackFile = (file: StoredFile) => (typeof file === "string" ? file : fromBase64(file.base64));

export const packProgram = ({ yaml, files, placeholders }: YamlProgram): StoredProgram => ({
  yaml: packFile(yaml),
  files: files && mapValues(files, packFile),
  placeholders,
});

export const unpackProgram = (program: StoredProgram): YamlProgram => ({
  ...program,
  yaml: unpackFile(program.yaml),
  files: program.files && mapValues(program.files, unpackFile),
});

/** An update that is stored as running, and whose lock nobody holds before or after it is read, was interrupted. */
export async function readSummaries(
  running: () => Promise<Running | undefined>,
  read: () => Promise<UpdateSummary[]>,
): Promise<UpdateSummary[]> {
  const [before, summaries, after] = [await running(), await read(), await running()];
  const died = ({ status, started }: UpdateSummary) =>
    status === "running" && started !== before?.since && started !== after?.since;
  return summaries.map((update) => (died(update) ? { ...update, status: "interrupted" } : update));
}
