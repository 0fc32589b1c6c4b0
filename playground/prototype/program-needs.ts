// The config and the files that the program asks for. It parses the program only while its view is shown.
import type { ReactiveController } from "lit";
import type { requirementsOf } from "stackstep/yaml";
import type { SessionElement } from "../session/element.ts";
import { attempt } from "../ui/notices.ts";

export type ConfigNeed = ReturnType<typeof requirementsOf>["config"][number];

export class ProgramNeeds implements ReactiveController {
  config: readonly ConfigNeed[] = [];
  files: readonly string[] = [];
  readonly #host: SessionElement;
  #read: string | undefined;

  constructor(host: SessionElement) {
    this.#host = host;
    host.addController(this);
  }

  hostUpdate(): void {
    const { yaml } = this.#host.session.draft;
    if (yaml === this.#read) return;
    this.#read = yaml;
    void attempt(async () => {
      const { config, files } = (await import("stackstep/yaml")).requirementsOf(yaml);
      this.config = config;
      this.files = files.map(({ path }) => path);
      this.#host.requestUpdate();
    });
  }
}
