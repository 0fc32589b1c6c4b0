// The built-in lessons.
import type { Lesson } from "./format.ts";
import { parseLesson } from "./parse.ts";

const files = import.meta.glob<string>("../../lessons/*.yaml", { query: "?raw", import: "default", eager: true });

/** The built-in lessons in order. `03-unknowns.yaml` has the ID `unknowns`, which is its URL and its key in progress. */
export const LESSONS: ReadonlyMap<string, Lesson> = new Map(
  Object.keys(files)
    .sort()
    .map((path) => [path.replace(/^.*\/(\d+-)?|\.yaml$/g, ""), parseLesson(files[path] as string, path)]),
);
