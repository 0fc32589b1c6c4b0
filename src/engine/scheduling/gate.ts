/** Many hold the gate at once, until one of them asks to be alone. */
export class Gate {
  #inside = 0;
  #alone = false;
  #wantAlone: (() => void)[] = [];
  #wantIn: (() => void)[] = [];

  /** Returns a promise only if the caller has to wait. */
  enter(): Promise<void> | undefined {
    if (this.#alone || this.#wantAlone.length > 0) return new Promise((resolve) => this.#wantIn.push(resolve));
    this.#inside++;
    return undefined;
  }

  /** The caller is inside. It steps out while it waits, so two that ask do not block each other. */
  beAlone(): Promise<void> {
    const alone = new Promise<void>((resolve) => this.#wantAlone.push(resolve));
    this.leave();
    return alone;
  }

  leave(): void {
    if (--this.#inside > 0) return;
    this.#alone = this.#wantAlone.length > 0;
    const admitted = this.#alone ? this.#wantAlone.splice(0, 1) : this.#wantIn.splice(0);
    this.#inside = admitted.length;
    for (const admit of admitted) admit();
  }
}
