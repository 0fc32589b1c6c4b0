// Counts the characters of a text as a reader sees them.

const WINDOW = 256;
let segmenter: Intl.Segmenter | undefined;

/** V8 copies the whole text for each segment that it finds, so it is shown a little at a time. */
export function lengthInGraphemes(text: string): number {
  if (/^[ -~\n\t]*$/.test(text)) return text.length;
  segmenter ??= new Intl.Segmenter();
  let length = 0;
  for (let start = 0, size = WINDOW; start < text.length; ) {
    const splitsPair = (text.codePointAt(start + size - 1) ?? 0) > 0xffff;
    const end = start + size + Number(splitsPair);
    // The window's last segment may go on past it, so the next window starts with that.
    let lastStart = 0;
    for (const { index } of segmenter.segment(text.slice(start, end))) {
      if (index === 0) continue;
      length++;
      lastStart = index;
      if (size > WINDOW) break;
    }
    if (lastStart === 0 && end >= text.length) return length + 1;
    size = lastStart === 0 ? 2 * size : WINDOW;
    start += lastStart;
  }
  return length;
}
