// The handle between two panes. `percent` is the first one's share of the width.
import { html } from "lit";

const [MIN, MAX, KEY_STEP] = [20, 75, 3];

export function splitter(percent: number, resize: (percent: number) => void) {
  const set = (wanted: number) => resize(Math.round(Math.max(MIN, Math.min(MAX, wanted)) * 10) / 10);
  const grab = (event: PointerEvent) => {
    event.preventDefault();
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
  };
  const drag = (event: PointerEvent) => {
    if ((event.currentTarget as Element).hasPointerCapture(event.pointerId)) set((event.clientX / innerWidth) * 100);
  };
  const nudge = ({ key }: KeyboardEvent) => {
    if (key === "ArrowLeft" || key === "ArrowRight") set(percent + (key === "ArrowLeft" ? -KEY_STEP : KEY_STEP));
  };
  return html`<div
    class="splitter"
    role="separator"
    tabindex="0"
    aria-label="Width of the program"
    aria-orientation="vertical"
    aria-valuemin=${MIN}
    aria-valuemax=${MAX}
    aria-valuenow=${percent}
    @pointerdown=${grab}
    @pointermove=${drag}
    @keydown=${nudge}
  ></div>`;
}
