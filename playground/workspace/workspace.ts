// An engine, its stacks, and the one of them that is open.
import { type Connection, type Engine, openEngine, type Stack, type StackRef, StackstepError } from "stackstep";
import { draftOf } from "../scene/draft.ts";
import { loadScene, renameScene, type Scene } from "../scene/scene.ts";
import {
  type Endpoints,
  readDraft,
  readLastStack,
  type StackDraft,
  writeDraft,
  writeLastStack,
} from "../session/drafts.ts";
import { sameStack, stackName } from "../session/names.ts";
import { Observable } from "../session/observable.ts";
import { Session } from "../session/session.ts";
import { attempt, notify } from "../ui/notices.ts";
import { deployExample, EXAMPLE, emptyProgram } from "./example.ts";
import { withPassphrase } from "./passphrase.ts";

const refOf = ({ project, stack }: StackRef): StackRef => ({ project, stack });

const endpointsOf = ({ gateway, providers = {} }: Connection): Endpoints => ({
  gateway: gateway?.url,
  providers: Object.fromEntries(Object.entries(providers).map(([name, { url }]) => [name, url])),
});

export class Workspace extends Observable {
  readonly engine: Engine;
  /** Whether it outlives the page. */
  readonly stored: boolean;
  session: Session | undefined;

  static async open(storage: "indexeddb" | "memory"): Promise<Workspace> {
    return new Workspace(await openEngine({ storage }), storage === "indexeddb");
  }

  private constructor(engine: Engine, stored: boolean) {
    super();
    this.engine = engine;
    this.stored = stored;
  }

  /** Opens the stack that was open last or, on a first visit, the worked example. */
  async resume(): Promise<void> {
    const stacks = await this.engine.listStacks();
    const last = await readLastStack(this.engine);
    const wanted = stacks.find((stack) => last && sameStack(stack, last)) ?? stacks[0];
    if (wanted) await this.select(wanted);
    if (!this.session) await this.addExample();
  }

  async select(name: StackRef): Promise<void> {
    this.#mustBeIdle();
    const stack = await withPassphrase(`${stackName(name)} is protected by a passphrase.`, (passphrase) =>
      this.engine.selectStack({ ...refOf(name), passphrase }),
    );
    if (stack) await this.#show(stack);
  }

  async add(name: StackRef, draft: StackDraft): Promise<void> {
    this.#mustBeIdle();
    await this.#show(await this.engine.createStack({ ...refOf(name), mode: "simulated" }), draft);
  }

  async addExample(): Promise<void> {
    this.#mustBeIdle();
    const stack = await this.engine.createStack({ ...(await this.freeName(EXAMPLE)), mode: "simulated" });
    await writeDraft(this.engine, stack, { yaml: EXAMPLE.edited });
    await deployExample(stack);
    await this.#show(stack);
  }

  /** Adds a scene as a new stack, under another name if its own is taken. */
  async addScene(shared: Scene): Promise<void> {
    this.#mustBeIdle();
    const scene = renameScene(shared, (await this.freeName(shared)).stack);
    await this.#show(await loadScene(this.engine, scene), draftOf(scene));
  }

  /** Makes a real stack, or gives one a new connection. `start` is the draft of a stack that has none yet. */
  async connect(name: StackRef, connection: Connection, start: StackDraft, hosted = false): Promise<void> {
    this.#mustBeIdle();
    if (!this.stored) {
      throw new StackstepError("wrong-mode", "Nothing here is saved, and a real stack's state must never be lost.");
    }
    if ((await this.find(name))?.mode === "simulated") {
      throw new StackstepError("wrong-mode", `${stackName(name)} is simulated, and stays so. Choose another name.`);
    }
    const stack = await this.engine.selectStack({ ...refOf(name), mode: "real", connection });
    await this.session?.close();
    const draft = (await readDraft(this.engine, stack)) ?? start;
    await this.#show(stack, { ...draft, placeholders: false, endpoints: endpointsOf(connection), hosted });
    // Firefox asks the user, who may never answer.
    void attempt(() => this.askToPersist());
  }

  async rename(from: StackRef, to: StackRef): Promise<void> {
    this.#mustBeIdle();
    await this.engine.renameStack(refOf(from), to);
    await this.session?.close();
    const draft = await readDraft(this.engine, from);
    // Targets are URNs, and those have just changed.
    const options = { ...draft?.options, targets: [], exclude: [], replace: [] };
    await writeDraft(this.engine, to, draft && { ...draft, options });
    await writeDraft(this.engine, from, undefined);
    await this.select(to);
  }

  async remove(name: StackRef, force: boolean): Promise<void> {
    this.#mustBeIdle();
    await this.engine.removeStack(refOf(name), { force });
    const wasOpen = this.session && sameStack(this.session.stack, name);
    if (wasOpen) await this.session?.close();
    await writeDraft(this.engine, name, undefined);
    if (!wasOpen) return;
    this.session = undefined;
    await this.resume();
  }

  /** Asks the browser not to evict the stacks, and reports its answer. */
  async askToPersist(): Promise<void> {
    const { persisted } = await this.engine.requestPersistence();
    if (persisted) notify("The browser will keep your stacks until you clear this site's data.");
    else notify("The browser may erase your stacks if it runs short of space. Download any that matter.", "info");
  }

  async find(name: StackRef) {
    return (await this.engine.listStacks(name.project)).find((stack) => sameStack(stack, name));
  }

  /** The first of these stacks whose gateway is at `url`. A stack on some other gateway is not this one's to take. */
  async connectedTo(stacks: readonly StackRef[], url: string): Promise<StackRef | undefined> {
    for (const stack of stacks) if ((await readDraft(this.engine, stack))?.endpoints?.gateway === url) return stack;
    return undefined;
  }

  /** The name itself, or the first of `name-2`, `name-3`... that no stack has. */
  async freeName({ project, stack }: StackRef): Promise<StackRef> {
    const taken = new Set((await this.engine.listStacks(project)).map((summary) => summary.stack));
    let free = stack;
    for (let n = 2; taken.has(free); n++) free = `${stack}-${n}`;
    return { project, stack: free };
  }

  async close(): Promise<void> {
    await this.session?.close();
    await this.engine.close();
  }

  #mustBeIdle(): void {
    if (this.session?.working) throw new StackstepError("locked", "Wait for this run to end, or cancel it, first.");
  }

  async #show(stack: Stack, fresh?: StackDraft): Promise<void> {
    if (fresh) await writeDraft(this.engine, stack, fresh);
    const previous = this.session;
    if (previous && sameStack(previous.stack, stack)) await previous.close();
    const draft = (await readDraft(this.engine, stack)) ?? { yaml: emptyProgram(stack.project, stack.mode) };
    const session = await Session.open(this.engine, stack, draft);
    await previous?.close();
    await writeLastStack(this.engine, stack);
    this.session = session;
    this.changed();
  }
}
