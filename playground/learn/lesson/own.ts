// A teacher's own lesson: from a file, from inside a link, or from an address on the web.
import { decodeText, StackstepError } from "stackstep";
import { pack, readWithin, unpack } from "../../scene/packing.ts";
import { type LessonFile, lessonTooLarge, MAX_LESSON_BYTES, readLesson } from "./parse.ts";

/** The route that holds the file's whole text, so that it survives a reload and can be handed to a class. */
export async function routeOfFile(file: File): Promise<string> {
  if (file.size > MAX_LESSON_BYTES) throw lessonTooLarge(file.name);
  const text = decodeText(new Uint8Array(await file.arrayBuffer()), file.name);
  readLesson(text, file.name);
  return `/own/${await pack(text)}`;
}

export async function lessonInLink(packed: string): Promise<LessonFile> {
  const text = await unpack(packed);
  if (typeof text !== "string") throw new StackstepError("invalid-file", "This link does not hold a lesson.");
  return readLesson(text, "The file");
}

/** It may be relative to the page, for lessons that are served beside the playground. */
export function lessonAddress(text: string): URL {
  const url = URL.canParse(text, location.href) ? new URL(text, location.href) : undefined;
  if (url?.protocol === "https:" || url?.protocol === "http:") return url;
  throw new StackstepError("invalid-argument", `${JSON.stringify(text)} is not a web address.`);
}

export async function lessonAt(url: URL): Promise<LessonFile> {
  const request = { credentials: "omit", referrerPolicy: "no-referrer", signal: AbortSignal.timeout(30_000) } as const;
  const response = await fetch(url, request).catch((cause) => {
    const why = "The server may be down, or may not allow other sites to read the file (CORS).";
    throw new StackstepError("not-found", `${url} could not be fetched. ${why}`, { cause });
  });
  if (!response.ok) throw new StackstepError("not-found", `${url} answered with status ${response.status}.`);
  const file = response.body ? await readWithin(response.body, MAX_LESSON_BYTES) : new Blob();
  if (!file) throw lessonTooLarge(url.href);
  return readLesson(new Uint8Array(await file.arrayBuffer()), url.href);
}
