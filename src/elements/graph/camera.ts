// Pan and zoom, by pointer, wheel, pinch or command.
import { type Selection, select } from "d3-selection";
import { zoom, zoomIdentity } from "d3-zoom";
import { NODE, type Point } from "./layout.ts";

const PADDING = 20;
const [SMALLEST, LARGEST] = [0.01, 2.5];
const READABLE = 0.5;
/** A pointer that moves less than this, in pixels, clicks. A longer press selects nothing. */
const DRAG_THRESHOLD = 4;

export class Camera {
  transform = zoomIdentity;
  readonly #gestures = zoom().scaleExtent([SMALLEST, LARGEST]).clickDistance(DRAG_THRESHOLD);
  #frame: Selection<Element, unknown, null, undefined> | undefined;
  #view = { width: 0, height: 0 };
  #content = { width: 0, height: 0 };
  /** Kept for a frame that has no size yet. */
  #focus: Point | undefined;
  #observer: ResizeObserver | undefined;
  /** Until the user moves the picture, it is kept in the frame as either changes. */
  #fitted = true;
  #smallestFit = READABLE;

  constructor(redraw: () => void) {
    this.#gestures.on("zoom", ({ transform }) => {
      this.transform = transform;
      this.#fitted = false;
      redraw();
    });
  }

  /** For Lit's `ref`, on the frame. */
  readonly attach = (frame: Element | undefined): void => {
    this.#observer?.disconnect();
    if (!frame) return;
    this.#frame = select(frame).call(this.#gestures).on("dblclick.zoom", null);
    this.#observer = new ResizeObserver(() => {
      this.#view = { width: frame.clientWidth, height: frame.clientHeight };
      if (!this.#fitted) return;
      this.fit(this.#smallestFit);
      if (this.#focus) this.reveal(this.#focus);
    });
    this.#observer.observe(frame);
  };

  /** With `whole`, it starts with all in sight, however small that makes it. */
  setContent(size: { width: number; height: number }, whole: boolean): void {
    this.#content = size;
    this.#focus = undefined;
    this.#smallestFit = whole ? SMALLEST : READABLE;
    this.fit(this.#smallestFit);
  }

  /** Shows all of the picture or, if `smallest` does not let it shrink that far, its top middle. */
  fit(smallest = SMALLEST): void {
    const ratio = (side: "width" | "height") => (this.#view[side] - 2 * PADDING) / Math.max(1, this.#content[side]);
    const scale = Math.max(smallest, Math.min(1, ratio("width"), ratio("height")));
    const x = (this.#view.width - this.#content.width * scale) / 2;
    const y = Math.max(PADDING, (this.#view.height - this.#content.height * scale) / 2);
    this.#frame?.call(this.#gestures.transform, zoomIdentity.translate(x, y).scale(scale));
    this.#fitted = true;
  }

  pan(dx: number, dy: number): void {
    this.#frame?.call(this.#gestures.translateBy, dx / this.transform.k, dy / this.transform.k);
  }

  zoom(factor: number): void {
    this.#frame?.call(this.#gestures.scaleBy, factor);
  }

  /** Brings a node to the middle, if it is out of sight or too small to read. */
  reveal(centre: Point): void {
    this.#focus = centre;
    if (this.#view.width === 0) return;
    const { transform } = this;
    const within = (at: number, side: "width" | "height") =>
      Math.abs(this.#view[side] - 2 * at) + NODE[side] * transform.k <= this.#view[side];
    if (transform.k < READABLE) this.#frame?.call(this.#gestures.scaleTo, 0.8);
    else if (within(transform.applyX(centre.x), "width") && within(transform.applyY(centre.y), "height")) return;
    this.#frame?.call(this.#gestures.translateTo, centre.x, centre.y);
  }
}
