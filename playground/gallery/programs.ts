// The gallery's programs. Each file has the program as it is deployed, and the edits that lead to the editor's.
import type { Properties } from "stackstep";
import { parse } from "yaml";
import { draftOfTexts } from "../scene/draft.ts";
import { projectIn } from "../scene/program-text.ts";
import type { Example } from "../workspace/example.ts";

interface Written {
  readonly title: string;
  readonly cloud: string;
  /** What its edit shows. */
  readonly about: string;
  readonly config?: Properties;
  readonly program: string;
  /** Its index.ts, if it is in TypeScript. The edits are then of this. */
  readonly script?: string;
  readonly edits: readonly { readonly find: string; readonly replace: string }[];
}

export interface GalleryProgram extends Pick<Written, "title" | "cloud" | "about"> {
  readonly language: "YAML" | "TypeScript";
  readonly example: Example;
}

function programOf({ title, cloud, about, config, program, script, edits }: Written): GalleryProgram {
  const draftWith = (text: string) => (script ? draftOfTexts(program, { "index.ts": text }) : draftOfTexts(text));
  const source = script ?? program;
  const edited = edits.reduce((text, { find, replace }) => text.replace(find, () => replace), source);
  const name = { project: projectIn(program) as string, stack: "dev" };
  const example = { ...name, config, deployed: draftWith(source), edited: draftWith(edited) };
  return { title, cloud, about, language: script ? "TypeScript" : "YAML", example };
}

const files = import.meta.glob<string>("./programs/*.yaml", { query: "?raw", import: "default", eager: true });

export const GALLERY: readonly GalleryProgram[] = Object.keys(files)
  .sort()
  .map((path) => programOf(parse(files[path] as string)));
