/** Keeps the answer of `work`, and asks again after a failure. */
export function once<A extends unknown[], T>(work: (...args: A) => Promise<T>): (...args: A) => Promise<T> {
  let answer: Promise<T> | undefined;
  return (...args) => {
    answer ??= work(...args).catch((error) => {
      answer = undefined;
      throw error;
    });
    return answer;
  };
}
