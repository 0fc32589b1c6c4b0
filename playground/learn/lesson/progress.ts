// What the learner has done, kept in this browser's local storage.
const KEY = "stackstep.lessons";
const VERSION = 1;

export interface Progress {
  /** "shown" is a task that the solution did. */
  readonly task?: "done" | "shown";
  /** The first prediction: how many were right, and of how many. */
  readonly predicted?: readonly [right: number, of: number];
  /** Of a teacher's lesson: what follows `#/learn` in its address. */
  readonly route?: string;
}

type Lessons = Readonly<Record<string, Progress>>;

/** For when storage is blocked, as in some iframes, or holds a newer format that must be left alone. */
let unstored: Lessons = {};

function stored(): Lessons | undefined {
  let text: string | null;
  try {
    text = localStorage.getItem(KEY);
  } catch {
    return undefined;
  }
  try {
    const { version, lessons } = JSON.parse(text ?? "{}");
    return version > VERSION ? undefined : { ...lessons };
  } catch {
    return {};
  }
}

export function progressOf(id: string): Progress {
  const { task, predicted, route } = { ...stored()?.[id], ...unstored[id] };
  return {
    ...(task && { task }),
    ...(Array.isArray(predicted) && { predicted }),
    ...(typeof route === "string" && { route }),
  } as Progress;
}

/** Comes before the title in the ID of a teacher's lesson. */
export const OWN = "own/";

export const ownLessonIds = (): string[] =>
  Object.keys({ ...stored(), ...unstored }).filter((id) => id.startsWith(OWN));

/** Adds to a lesson's progress. A task that was done stays done, and the first prediction is the one that counts. */
export function recordProgress(id: string, news: Progress): void {
  const old = progressOf(id);
  const progress: Progress = {
    ...news,
    ...old,
    ...(news.task === "done" && { task: "done" }),
    ...(news.route && { route: news.route }),
  };
  const lessons = stored();
  unstored = { ...unstored, [id]: progress };
  if (lessons) save({ ...lessons, [id]: progress });
}

export function clearProgress(): void {
  unstored = {};
  if (stored()) save({});
}

function save(lessons: Lessons): void {
  try {
    localStorage.setItem(KEY, JSON.stringify({ version: VERSION, lessons }));
  } catch {
    // Storage is full. The progress lasts until the page is closed.
  }
}
