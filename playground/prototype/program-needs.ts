// The config and the files that the program asks for. It parses the program only while its view is shown.
import type { ReactiveController } from "lit";
import type { Requirements } from "stackstep/yaml";
import { type NamedFile, namedFiles } from "../files/named-files.ts";
import type { Draft } from "../scene/draft.ts";
import { configReadBy, isTypeScript } from "../scene/program-text.ts";
import type { SessionElement } from "../session/element.ts";
import { attempt } from "../ui/notices.ts";

export type ConfigNeed = Pick<Requirements["config"][number], "key" | "required" | "secret">;

export class ProgramNeeds implements ReactiveController {
  config: readonly ConfigNeed[] = [];
  files: readonly NamedFile[] = [];
  readonly #host: SessionElement;
  #read: Draft | undefined;
  #planned: unknown;

  constructor(host: SessionElement) {
    this.#host = host;
    host.addController(this);
  }

  hostUpdate(): void {
    const { session } = this.#host;
    const { draft, planner } = session;
    if (draft === this.#read && planner.result === this.#planned) return;
    this.#read = draft;
    this.#planned = planner.result;
    void attempt(async () => {
      const requirements = (await import("stackstep/yaml")).requirementsOf(draft.yaml);
      // What Pulumi.yaml declares comes last, since it knows of defaults.
      this.config = [...(isTypeScript(draft) ? configReadBy(draft) : []), ...requirements.config];
      this.files = namedFiles(session, requirements);
      this.#host.requestUpdate();
    });
  }
}
