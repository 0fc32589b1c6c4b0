// Tells whether a written number survives as a JavaScript number, so that none is rounded unnoticed.

const significantDigits = (text: string) => /[1-9](\d*[1-9])?/.exec(text.replace(/e.*|\./gi, ""))?.[0];

/** Past 2^53 neighbouring integers share one number, so none of them can be trusted. */
export function isExact(text: string, number = Number(text)): boolean {
  if (/^[-+]?(\d*$|0[box])/i.test(text)) return Number.isSafeInteger(number);
  return Number.isFinite(number) && significantDigits(text) === significantDigits(String(number));
}

/** Whether parsing this valid JSON would round one of its numbers. */
export function roundsNumbers(json: string): boolean {
  const outsideStrings = json.replace(/\\./g, "").replace(/"[^"]*"/g, "");
  return (outsideStrings.match(/\d[\d.e+-]*/gi) ?? []).some((number) => !isExact(number));
}

export const TOO_MANY_DIGITS = "more digits than a number can keep";
