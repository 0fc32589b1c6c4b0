// Pan and zoom, by pointer, wheel, pinch or command.
import { NODE, type Point } from "./layout.ts";

const PADDING = 20;
const [SMALLEST, LARGEST] = [0.03, 2.5];
const READABLE = 0.5;
/** A pointer that moves less than this, in pixels, clicks. */
const DRAG_THRESHOLD = 4;

export class Camera {
  readonly #redraw: () => void;
  #x = 0;
  #y = 0;
  #scale = 1;
  #view = { width: 0, height: 0 };
  #content = { width: 0, height: 0 };
  #pointers = new Map<number, Point>();
  #travel = 0;
  /** Kept for a frame that has no size yet. */
  #focus: Point | undefined;
  #observer: ResizeObserver | undefined;
  /** Until the user moves the picture, it is kept in the frame as either changes. */
  #fitted = true;

  constructor(redraw: () => void) {
    this.#redraw = redraw;
  }

  get transform(): string {
    return `translate(${this.#x} ${this.#y}) scale(${this.#scale})`;
  }

  /** Whether the last press moved the picture, so that its click selects nothing. */
  get dragged(): boolean {
    return this.#travel > DRAG_THRESHOLD;
  }

  /** For Lit's `ref`, on the frame. */
  readonly attach = (frame: Element | undefined): void => {
    this.#observer?.disconnect();
    if (!frame) return;
    this.#observer = new ResizeObserver(() => {
      this.#view = { width: frame.clientWidth, height: frame.clientHeight };
      if (!this.#fitted) return;
      this.fit(READABLE);
      if (this.#focus) this.reveal(this.#focus);
    });
    this.#observer.observe(frame);
  };

  setContent(size: { width: number; height: number }): void {
    this.#content = size;
    this.#focus = undefined;
    this.fit(READABLE);
  }

  /** Shows all of the picture or, if `smallest` does not let it shrink that far, its top middle. */
  fit(smallest = SMALLEST): void {
    const ratio = (side: "width" | "height") => (this.#view[side] - 2 * PADDING) / Math.max(1, this.#content[side]);
    this.#scale = Math.max(smallest, Math.min(1, ratio("width"), ratio("height")));
    this.#x = (this.#view.width - this.#content.width * this.#scale) / 2;
    this.#y = Math.max(PADDING, (this.#view.height - this.#content.height * this.#scale) / 2);
    this.#fitted = true;
    this.#redraw();
  }

  pan(dx: number, dy: number): void {
    this.#x += dx;
    this.#y += dy;
    this.#fitted = false;
    this.#redraw();
  }

  /** The point `about`, in the frame, stays where it is. */
  zoom(factor: number, about: Point = { x: this.#view.width / 2, y: this.#view.height / 2 }): void {
    const scale = Math.max(SMALLEST, Math.min(LARGEST, this.#scale * factor));
    const shrink = 1 - scale / this.#scale;
    this.#scale = scale;
    this.pan((about.x - this.#x) * shrink, (about.y - this.#y) * shrink);
  }

  /** Brings a node to the middle, if it is out of sight or too small to read. */
  reveal(centre: Point): void {
    this.#focus = centre;
    if (this.#view.width === 0) return;
    const off = () => ({
      x: this.#view.width / 2 - (this.#x + centre.x * this.#scale),
      y: this.#view.height / 2 - (this.#y + centre.y * this.#scale),
    });
    const within = (distance: number, side: "width" | "height") =>
      2 * Math.abs(distance) + NODE[side] * this.#scale <= this.#view[side];
    if (this.#scale < READABLE) this.#scale = 0.8;
    else if (within(off().x, "width") && within(off().y, "height")) return;
    this.pan(off().x, off().y);
  }

  readonly onWheel = (event: WheelEvent): void => {
    event.preventDefault();
    const pixels = event.deltaMode === 0 ? event.deltaY : event.deltaY * 20;
    this.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), place(event));
  };

  readonly onDown = (event: PointerEvent): void => {
    if (event.button !== 0) return;
    if (event.isPrimary) this.#pointers.clear();
    if (event.isPrimary) this.#travel = 0;
    this.#pointers.set(event.pointerId, place(event));
  };

  readonly onMove = (event: PointerEvent): void => {
    const last = this.#pointers.get(event.pointerId);
    if (!last || event.buttons === 0) return;
    const now = place(event);
    const other = [...this.#pointers].find(([id]) => id !== event.pointerId)?.[1];
    this.#pointers.set(event.pointerId, now);
    this.#travel += distance(last, now);
    if (!this.dragged) return;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    if (other) this.zoom(distance(other, now) / Math.max(1, distance(other, last)), other);
    else this.pan(now.x - last.x, now.y - last.y);
  };

  readonly onUp = (event: PointerEvent): void => {
    this.#pointers.delete(event.pointerId);
  };
}

const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);

function place(event: MouseEvent): Point {
  const { left, top } = (event.currentTarget as Element).getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}
