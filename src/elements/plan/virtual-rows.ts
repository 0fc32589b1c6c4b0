// A list of which only the part in sight is in the page. Each row's height is known ahead, in em, so nothing is
// measured and a jump to any row is exact.
import { bisectLeft, cumsum } from "d3-array";
import type { ReactiveControllerHost } from "lit";

/** How far past each edge rows are kept, in em. */
const MARGIN = 20;

export class VirtualRows {
  readonly #host: ReactiveControllerHost;
  #offsets: ArrayLike<number> = [0];
  #scroller: HTMLElement | undefined;
  #observer: ResizeObserver | undefined;
  #top = 0;
  #height = 60;

  constructor(host: ReactiveControllerHost) {
    this.#host = host;
  }

  setHeights(heights: readonly number[]): void {
    this.#offsets = cumsum([0, ...heights]);
  }

  offset(index: number): number {
    return this.#offsets[index] ?? 0;
  }

  get total(): number {
    return this.offset(this.#offsets.length - 1);
  }

  /** The indexes to draw, in order. `pinned` is among them, as assistive technology needs the active row. */
  visible(pinned: number): number[] {
    const count = this.#offsets.length - 1;
    const top = Math.min(this.#top, this.total - this.#height);
    const low = bisectLeft(this.#offsets, top - MARGIN, 1) - 1;
    const indexes = pinned >= 0 && pinned < low ? [pinned] : [];
    let next = low;
    while (next < count && this.offset(next) < top + this.#height + MARGIN) indexes.push(next++);
    if (pinned >= next) indexes.push(pinned);
    return indexes;
  }

  /** For Lit's `ref`, on the element that scrolls. Lit calls it with nothing when the host leaves the page. */
  readonly attach = (element: Element | undefined): void => {
    this.#observer?.disconnect();
    this.#scroller = element as HTMLElement | undefined;
    if (!element) return;
    this.#observer = new ResizeObserver(this.measure);
    this.#observer.observe(element);
  };

  readonly measure = (): void => {
    if (!this.#scroller) return;
    const em = this.#em(this.#scroller);
    this.#top = this.#scroller.scrollTop / em;
    // A host that lets the list grow without limit still gets no more than a few screens of rows.
    this.#height = Math.min(this.#scroller.clientHeight, 4 * innerHeight) / em;
    this.#host.requestUpdate();
  };

  /** Scrolls the list alone, never the page around it. */
  reveal(index: number): void {
    const scroller = this.#scroller;
    if (!scroller || index < 0) return;
    const em = this.#em(scroller);
    const lowest = this.offset(index + 1) * em - scroller.clientHeight;
    scroller.scrollTop = Math.min(this.offset(index) * em, Math.max(scroller.scrollTop, lowest));
  }

  #em(element: Element): number {
    return Number.parseFloat(getComputedStyle(element).fontSize) || 14;
  }
}
