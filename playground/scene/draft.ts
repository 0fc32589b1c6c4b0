// All that someone edits beside a stack, and that the stack itself does not hold.
import { encode, fromUint8Array, toUint8Array } from "js-base64";
import { type DeploymentOptions, decodeText, type PolicyPack, type PolicyResource, type YamlProgram } from "stackstep";
import { isCode, PROJECT_FILE } from "../editor/file-kinds.ts";
import { type PolicyRule, policyPack } from "../policies/rules.ts";

export type RunChoices = Pick<
  DeploymentOptions,
  "targets" | "targetDependents" | "exclude" | "replace" | "refresh" | "continueOnError" | "parallel"
>;

export interface Draft {
  /** Pulumi.yaml. If its runtime is `nodejs`, the program is among the files. */
  readonly yaml: string;
  /** The virtual folder: base64, by path. */
  readonly files?: Readonly<Record<string, string>> | undefined;
  readonly placeholders?: boolean | undefined;
  readonly options?: RunChoices | undefined;
  readonly policies?: readonly PolicyRule[] | undefined;
}

// Every keystroke plans again, and the files seldom change.
const decoded = new WeakMap<object, Record<string, Uint8Array>>();

export function filesOf({ files }: Draft): Record<string, Uint8Array> {
  if (!files) return {};
  const bytes =
    decoded.get(files) ?? Object.fromEntries(Object.entries(files).map(([path, text]) => [path, toUint8Array(text)]));
  decoded.set(files, bytes);
  return bytes;
}

const texts = new WeakMap<Uint8Array, string>();

/** A file's text, with the line ends that the editor has. */
export function textOf(draft: Draft, path: string): string {
  if (path === PROJECT_FILE) return draft.yaml;
  const bytes = filesOf(draft)[path] ?? new Uint8Array();
  const text = texts.get(bytes) ?? decodeText(bytes, path, { lenient: true }).replaceAll(/\r\n?/g, "\n");
  texts.set(bytes, text);
  return text;
}

export const codeOf = (draft: Draft): Record<string, string> =>
  Object.fromEntries(
    Object.keys(draft.files ?? {}).flatMap((path) => (isCode(path) ? [[path, textOf(draft, path)]] : [])),
  );

/** The change that gives a file this text. */
export function withText(draft: Draft, path: string, text: string): Partial<Draft> {
  if (path === PROJECT_FILE) return { yaml: text };
  const bytes = new TextEncoder().encode(text);
  const files = { ...draft.files, [path]: fromUint8Array(bytes) };
  decoded.set(files, { ...filesOf(draft), [path]: bytes });
  texts.set(bytes, text);
  return { files };
}

export const draftOfTexts = (yaml: string, texts?: Readonly<Record<string, string>>): Draft => ({
  yaml,
  files: texts && Object.fromEntries(Object.entries(texts).map(([path, text]) => [path, encode(text)])),
});

export const programOf = (draft: Draft): YamlProgram => ({
  yaml: draft.yaml,
  files: filesOf(draft),
  placeholders: draft.placeholders,
});

export function runOptionsOf(
  { options = {}, policies = [] }: Draft,
  see?: (resource: PolicyResource) => void,
): RunChoices & { policies?: PolicyPack[] } {
  const some = (urns?: readonly string[]) => (urns?.length ? urns : undefined);
  return {
    ...options,
    targets: some(options.targets),
    exclude: some(options.exclude),
    replace: some(options.replace),
    ...(policies.length > 0 && { policies: [policyPack(policies, see)] }),
  };
}

export const draftOf = ({ yaml, files, placeholders, options, policies }: Draft): Draft => ({
  yaml,
  files,
  placeholders,
  options,
  policies,
});
