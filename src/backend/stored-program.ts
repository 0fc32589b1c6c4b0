// A YAML program and its files as JSON, for a stack's history.
import type { YamlProgram } from "../api/operations.ts";
import { fromBase64, toBase64 } from "../model/base64.ts";
import { mapValues } from "../model/values.ts";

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
