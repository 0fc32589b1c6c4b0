// The drill: a drawn stack and edit, whose plan the learner predicts.
import { html } from "lit";
import type { Engine } from "stackstep";
import { compact } from "../../routes.ts";
import { Session } from "../../session/session.ts";
import { LightElement } from "../../ui/element.ts";
import { icon } from "../../ui/icons.ts";
import { judge, type Verdict } from "../lesson/check.ts";
import type { Guess } from "../lesson/format.ts";
import { Recorder } from "../stepper/recorder.ts";
import "../views/guide.css";
import { backLink, focusHeading, problemPage, waiting } from "../views/page.ts";
import { predictionForm, verdictsView } from "../views/prediction.ts";
import { inline, prose } from "../views/prose.ts";
import { Sandbox } from "../views/sandbox.ts";
import "../views/work-bench.ts";
import { type Drill, drawDrill } from "./draw.ts";

const RULES = `These cannot change in place: \`cidr\`, \`networkId\`, \`engine\`, \`databaseId\`, \`image\`, \`region\`, \`bucket\`,
\`key\` and \`name\`. Count “may replace” as a replace.`;

const newSeed = () => Math.floor(Math.random() * 1e9);

/** How many plans in a row were wholly right, since the page was opened. */
let streak = 0;

class DrillPage extends LightElement {
  static override properties = { seed: {}, verdicts: { state: true } };
  /** From the address. With none, one is drawn and put there, so that a reload or a link gives the same stack. */
  declare seed: string;
  declare private verdicts: readonly Verdict[] | undefined;

  readonly #next = newSeed();
  #drawn: Drill | undefined;
  readonly #sandbox = new Sandbox(this, (engine) => this.#start(engine));

  get #drill(): Drill {
    if (this.#drawn) return this.#drawn;
    const seed = /^\d{1,9}$/.test(this.seed) ? Number(this.seed) : newSeed();
    history.replaceState(null, "", `#/learn/drill/${seed}`);
    this.#drawn = drawDrill(seed);
    return this.#drawn;
  }

  async #start(engine: Engine): Promise<Recorder> {
    const { before, after } = this.#drill;
    const stack = await engine.createStack({ project: "drill", stack: "dev", mode: "simulated" });
    await stack.up({ program: before });
    const session = await Session.open(engine, stack, { yaml: after }, { practice: true });
    await session.planned();
    return new Recorder(session);
  }

  protected override firstUpdated() {
    focusHeading(this);
  }

  #predict = async (guesses: Map<string, Guess>) => {
    this.verdicts = judge(guesses, this.#sandbox.recorder?.session.planner.changes ?? []);
    streak = this.verdicts.every(({ right }) => right) ? streak + 1 : 0;
    await this.updateComplete;
    this.querySelector<HTMLElement>(".verdicts")?.focus();
  };

  protected override render() {
    const { recorder, problem } = this.#sandbox;
    if (problem) return problemPage("The drill", problem);
    const { edits, resources } = this.#drill;
    const { verdicts } = this;
    const question = { question: "What is planned for each?", resources: [...resources] };
    return html`
      <section class="guide column" aria-label="Drill" tabindex="0">
        <div class="row spread" ?hidden=${compact}>${backLink}<span class="note">${streak} right in a row</span></div>
        <h1 tabindex="-1">Predict the plan</h1>
        <p>This stack is deployed, and then its program was edited:</p>
        <ul>${edits.map((edit) => html`<li>${inline(edit)}</li>`)}</ul>
        ${prose(RULES)}
        ${verdicts ? verdictsView(verdicts, true) : predictionForm(question, recorder?.session.settled === true, this.#predict)}
        <div>
          <a class=${verdicts ? "learn-go" : "learn-back"} href="#/learn/drill/${this.#next}">${verdicts ? "Next stack" : "Skip"}${icon("next")}</a>
        </div>
      </section>
      ${
        recorder
          ? html`<work-bench class="stacked" .session=${recorder.session} .recorder=${recorder} .concealed=${!verdicts}></work-bench>`
          : waiting("Setting the scene…")
      }`;
  }
}

customElements.define("drill-page", DrillPage);
