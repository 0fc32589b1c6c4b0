// State that tells the views which follow it when it changes.
import type { ReactiveController, ReactiveControllerHost } from "lit";

export class Observable extends EventTarget {
  changed(): void {
    this.dispatchEvent(new Event("change"));
  }
}

/** Renders a view again whenever the state that it shows changes. */
export function follow(host: ReactiveControllerHost, source: () => Observable | undefined): void {
  const update = () => host.requestUpdate();
  let followed: Observable | undefined;
  const switchTo = (next: Observable | undefined) => {
    followed?.removeEventListener("change", update);
    followed = next;
    followed?.addEventListener("change", update);
  };
  const controller: ReactiveController = {
    hostConnected: update,
    hostUpdate: () => switchTo(source()),
    hostDisconnected: () => switchTo(undefined),
  };
  host.addController(controller);
}
