/** The clock and the randomness of a run, so that tests can fix both. */
export interface Environment {
  /** Milliseconds since 1970. */
  now(): number;
  randomBytes(length: number): Uint8Array;
}
