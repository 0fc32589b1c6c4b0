// All that someone edits beside a stack, and that the stack itself does not hold.
import { toUint8Array } from "js-base64";
import type { DeploymentOptions, PolicyPack, YamlProgram } from "stackstep";
import { type PolicyRule, policyPack } from "../policies/rules.ts";

export type RunChoices = Pick<
  DeploymentOptions,
  "targets" | "targetDependents" | "exclude" | "replace" | "refresh" | "continueOnError" | "parallel"
>;

export interface Draft {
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

export const programOf = (draft: Draft): YamlProgram => ({
  yaml: draft.yaml,
  files: filesOf(draft),
  placeholders: draft.placeholders,
});

export function runOptionsOf({ options = {}, policies = [] }: Draft): RunChoices & { policies?: PolicyPack[] } {
  const some = (urns?: readonly string[]) => (urns?.length ? urns : undefined);
  return {
    ...options,
    targets: some(options.targets),
    exclude: some(options.exclude),
    replace: some(options.replace),
    ...(policies.length > 0 && { policies: [policyPack(policies)] }),
  };
}

export const draftOf = ({ yaml, files, placeholders, options, policies }: Draft): Draft => ({
  yaml,
  files,
  placeholders,
  options,
  policies,
});
