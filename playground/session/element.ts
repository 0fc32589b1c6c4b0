// A view of the open stack.
import { LightElement } from "../ui/element.ts";
import { follow } from "./observable.ts";
import type { Session } from "./session.ts";

export class SessionElement extends LightElement {
  static override properties: typeof LightElement.properties = { session: { attribute: false } };
  declare session: Session;

  constructor() {
    super();
    follow(this, () => this.session);
  }
}
