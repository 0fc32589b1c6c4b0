// The stepper's controls, like those of a player.
import { html, nothing, type ReactiveController, type ReactiveControllerHost } from "lit";
import { live } from "lit/directives/live.js";
import { type IconName, icon } from "../../ui/icons.ts";
import { attempt } from "../../ui/notices.ts";
import { narrate } from "../stepper/narration.ts";
import { MOST_STEPPED_RESOURCES, type Recorder } from "../stepper/recorder.ts";
import { STOPS, type Timeline } from "../stepper/timeline.ts";
import { inline } from "./prose.ts";

const PLAY_MS = 700;

export class Transport implements ReactiveController {
  readonly #host: ReactiveControllerHost;
  #timer: ReturnType<typeof setInterval> | undefined;

  constructor(host: ReactiveControllerHost) {
    this.#host = host;
    host.addController(this);
  }

  hostDisconnected(): void {
    this.#stopPlaying();
  }

  #stopPlaying(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#host.requestUpdate();
  }

  #play(timeline: Timeline): void {
    const tick = () => {
      if (timeline.running || timeline.inPast) timeline.advance(STOPS.moment);
      else this.#stopPlaying();
    };
    if (!timeline.running && !timeline.inPast) timeline.seek(0);
    this.#timer = setInterval(tick, PLAY_MS);
  }

  render({ session, recording, steppable }: Recorder) {
    if (!steppable && !recording?.timeline.inPast)
      return html`<p class="narration muted">Runs of more than ${MOST_STEPPED_RESOURCES} resources cannot be stepped.</p>`;
    if (!recording) return nothing;
    const { timeline } = recording;
    const { cursor, moments, running, inPast, paused } = timeline;
    const moving = this.#timer !== undefined || (running && !paused && timeline.runsToEnd);
    const more = running || inPast;
    // Not `disabled`, which would drop the focus when the run reaches its end.
    const button = (label: string, enabled: boolean, act: () => unknown, sign?: IconName) =>
      html`<button class="small" aria-disabled=${!enabled} aria-label=${sign ? label : nothing} title=${sign ? label : nothing}
        @click=${() => {
          this.#stopPlaying();
          if (enabled) act();
        }}>${sign ? icon(sign) : label}</button>`;
    const scrub = (event: Event) => {
      this.#stopPlaying();
      timeline.seek((event.target as HTMLInputElement).valueAsNumber);
    };
    const { title, text } = narrate(recording, cursor);
    return html`<div class="transport card" role="group" aria-label="Stepper">
      <div class="row">
        ${button("Back", cursor > 0, () => timeline.seek(cursor - 1), "back")}
        ${button("Forward", more, () => timeline.advance(STOPS.moment), "next")}
        ${button("Next call", more, () => timeline.advance(STOPS.call))}
        ${button("Next step", more, () => timeline.advance(STOPS.step))}
        ${button(moving ? "Pause" : "Play", true, () => (moving ? timeline.seek(cursor) : this.#play(timeline)))}
        ${button("Finish", more, () => timeline.advance(STOPS.end))}
        <input type="range" class="grow" aria-label="Moment" aria-valuetext="${cursor}: ${title.replaceAll("`", "")}" min="0"
          max=${moments.length - 1} .value=${live(String(cursor))} @input=${scrub} />
        ${button("Cancel", running, () => recording.run.cancel())}
        <button class="small danger" aria-disabled=${!running || inPast}
          title=${inPast ? "The past cannot be changed. Go forward to the present first." : nothing}
          @click=${() => inPast || attempt(() => session.pullThePlug())}>${icon("plug")}Pull the plug</button>
      </div>
      <p class="narration" aria-live=${moving ? "off" : "polite"}>
        ${inPast ? html`<span class="badge warn">Looking back</span>` : paused ? html`<span class="badge info">Paused</span>` : nothing}
        ${inline(text)}
      </p>
    </div>`;
  }
}
