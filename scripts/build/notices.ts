// A library with no licence file has its notices at the head of its modules, from where bundling strips them.

const HEAD = /^\/\/ Copyright.*(\r?\n\/\/.*)*/;
const TERMS = /copyright|\(c\)|©|licen[cs]|redistribut|permi[st]|warrant|rights|patent|trademark/i;

/** Each distinct notice, once. */
export function noticesIn(modules: readonly string[]): string[] {
  const heads = modules.flatMap((text) => HEAD.exec(text)?.[0].replace(/^\/\/ *|\r/gm, "") ?? []);
  const found = [...new Set(heads)];
  // A comment on the code may follow a notice with no gap.
  const onlyAddsComment = (text: string, notice: string) =>
    text.startsWith(`${notice}\n`) && !TERMS.test(text.slice(notice.length));
  return found.filter((text) => !found.some((notice) => onlyAddsComment(text, notice)));
}
