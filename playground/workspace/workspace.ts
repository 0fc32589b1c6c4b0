// This browser's stacks, those of a team's backend beside them, and the one that is open.
import {
  type Connection,
  type Engine,
  openEngine,
  type Properties,
  type Stack,
  type StackOptions,
  type StackRef,
  StackstepError,
} from "stackstep";
import { draftOf } from "../scene/draft.ts";
import { loadScene, renameScene, type Scene, setConfig } from "../scene/scene.ts";
import {
  type Endpoints,
  readDraft,
  readLastStack,
  readTeam,
  requireRoomForCopy,
  type StackDraft,
  type TeamAccess,
  writeDraft,
  writeLastStack,
  writeTeam,
} from "../session/drafts.ts";
import { fullName, idOf, refOf, type StackKey, sameKey, sameStack, stackName } from "../session/names.ts";
import { Observable } from "../session/observable.ts";
import { programOptions } from "../session/operations.ts";
import { otherTabs } from "../session/other-tabs.ts";
import { Scripts } from "../session/scripts.ts";
import { Session } from "../session/session.ts";
import { accessOf, hostedDraft, openTeam, type Team } from "../team/team.ts";
import { attempt, messageOf, notify } from "../ui/notices.ts";
import { EXAMPLE, type Example, emptyProgram } from "./example.ts";
import { withPassphrase } from "./passphrase.ts";
import { saveOrDrop } from "./unsaved-edit.ts";

const endpointsOf = ({ gateway, providers = {} }: Connection): Endpoints => ({
  gateway: gateway?.url,
  providers: Object.fromEntries(Object.entries(providers).map(([name, { url }]) => [name, url])),
});

interface NewStack extends Pick<StackOptions, "mode" | "passphrase"> {
  readonly config?: Properties;
}

export class Workspace extends Observable {
  /** Holds this browser's stacks, and the drafts of the team's too. */
  readonly engine: Engine;
  /** Whether it outlives the page. */
  readonly stored: boolean;
  team: Team | undefined;
  session: Session | undefined;
  /** Kept until the page closes, so that each is asked for once. */
  readonly #passphrases = new Map<string, string | undefined>();

  static async open(storage: "indexeddb" | "memory"): Promise<Workspace> {
    const workspace = new Workspace(await openEngine({ storage }), storage === "indexeddb");
    const access = await readTeam(workspace.engine);
    workspace.team = access && (await openTeam(access));
    return workspace;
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
    if (last?.backend && last.backend === this.team?.backend) {
      const failed = (error: unknown) => notify(`Could not open ${fullName(last)}. ${messageOf(error)}`, "error");
      await this.select(last).catch(failed);
      if (this.session) return;
    }
    const wanted = stacks.find((stack) => last && sameKey(stack, last)) ?? stacks[0];
    if (wanted) await this.select(wanted);
    if (!this.session) await this.addExample();
  }

  async select(key: StackKey): Promise<void> {
    await this.#prepareToLeave();
    const stack = await this.#open(key);
    if (stack) await this.#show(stack, undefined, key.backend);
  }

  async add(key: StackKey, draft: StackDraft, { config = {}, ...options }: NewStack = {}): Promise<void> {
    await this.#prepareToLeave();
    const stack = await this.#engineOf(key).createStack({ ...refOf(key), mode: "simulated", ...options });
    this.#passphrases.set(idOf(key), options.passphrase);
    await setConfig(stack, config);
    await this.#show(stack, draft, key.backend);
  }

  /** Adds a simulated stack on which one program is deployed already, with another in the editor. */
  async addExample({ deployed, edited, config = {}, ...name }: Example = EXAMPLE): Promise<void> {
    await this.#prepareToLeave();
    const stack = await this.engine.createStack({ ...(await this.freeName(name)), mode: "simulated" });
    await writeDraft(this.engine, stack, edited);
    await setConfig(stack, config);
    const program = await programOptions(new Scripts(this.engine, () => {}), deployed);
    await stack.up({ ...program, message: "The example, before its edit" });
    await this.#show(stack);
  }

  /** Adds a scene as a new stack, under another name if its own is taken. */
  async addScene(shared: Scene): Promise<void> {
    await this.#prepareToLeave();
    const scene = renameScene(shared, (await this.freeName(shared)).stack);
    await this.#show(await loadScene(this.engine, scene), { ...draftOf(scene), fromLink: true });
  }

  /** Makes a real stack, or gives one a new connection. `start` is its draft, unless it has its own. */
  async connect(name: StackRef, connection: Connection, start: StackDraft, hosted = false): Promise<void> {
    await this.#prepareToLeave();
    if (!this.stored) {
      throw new StackstepError("wrong-mode", "Nothing here is saved, and a real stack's state must never be lost.");
    }
    const existing = await this.find(name);
    if (existing?.mode === "simulated") {
      throw new StackstepError("wrong-mode", `${stackName(name)} is simulated, and stays so. Choose another name.`);
    }
    // A rename that was cut short may have left another stack's draft under a free name.
    if (!existing) await writeDraft(this.engine, name, undefined);
    const stack = await this.#unlock(name, { mode: "real", connection });
    if (!stack) return;
    await saveOrDrop(this.session);
    const draft = (await readDraft(this.engine, stack)) ?? start;
    await this.#show(stack, { ...draft, placeholders: false, endpoints: endpointsOf(connection), hosted });
    // Firefox asks the user, who may never answer.
    void attempt(() => this.askToPersist());
  }

  /** Opens a team's backend, in place of any other. With `check`, it must answer first. */
  async join(access: TeamAccess, { check = false } = {}): Promise<void> {
    this.#mustBeIdle();
    const team = await openTeam(access);
    try {
      if (check) await team.engine.listStacks();
      await this.#prepareToChangeTeam();
    } catch (error) {
      await team.engine.close();
      throw error;
    }
    await this.#renewToken(team);
    await this.#setTeam(team);
  }

  /** Forgets the gateway's token. The team's stacks, and this browser's drafts of them, stay. */
  async leave(): Promise<void> {
    await this.#prepareToChangeTeam();
    await this.#setTeam(undefined);
  }

  async rename(from: StackKey, name: StackRef): Promise<void> {
    await this.#prepareToLeave();
    if (!(await this.#open(from))) throw new StackstepError("passphrase-required", "Its passphrase is needed.");
    await requireRoomForCopy(this.engine, from);
    await this.#engineOf(from).renameStack(refOf(from), name);
    const to = { ...name, backend: from.backend };
    // Targets are URNs, and those have just changed.
    await this.#carry(from, to, (draft) => ({
      ...draft,
      options: { ...draft.options, targets: [], exclude: [], replace: [] },
    }));
    await this.select(to);
  }

  /** Moves the open stack to the team, or from it. `chosen` is the passphrase for one that has none. */
  async move({ key: from, shared, simulated }: Session, team: Team, chosen?: string): Promise<void> {
    await this.#prepareToLeave();
    const passphrase = chosen ?? this.#passphrases.get(idOf(from));
    await requireRoomForCopy(this.engine, from);
    await team.engine.moveStack(refOf(from), { to: shared ? "indexeddb" : "backend", passphrase });
    this.#passphrases.set(idOf(from), passphrase);
    const to = { ...refOf(from), backend: shared ? undefined : team.backend };
    const connection = shared && !simulated ? { gateway: team.gateway } : undefined;
    const endpoints = connection && endpointsOf(connection);
    await this.#carry(from, to, (draft) => ({ ...draft, endpoints, base: undefined, edited: !shared || undefined }));
    const stack = await this.#unlock(to, { connection });
    if (stack) await this.#show(stack, undefined, to.backend);
  }

  async changePassphrase(session: Session, passphrase: string): Promise<void> {
    this.#mustBeIdle();
    await session.apply(async (stack) => {
      await stack.changePassphrase(passphrase);
      this.#passphrases.set(idOf(session.key), passphrase);
    });
  }

  async remove(key: StackKey, force: boolean): Promise<void> {
    this.#mustBeIdle();
    await this.#engineOf(key).removeStack(refOf(key), { force });
    const wasOpen = this.session && sameKey(this.session.key, key);
    if (wasOpen) await this.session?.close();
    await writeDraft(this.engine, key, undefined);
    this.#tabsOf(key)?.tell("stack");
    this.#passphrases.delete(idOf(key));
    if (!wasOpen) return;
    await this.#remember(refOf(key));
    this.session = undefined;
    await this.resume();
  }

  /** Asks the browser not to evict the stacks, and reports its answer. */
  async askToPersist(): Promise<void> {
    const { persisted } = await this.engine.requestPersistence();
    if (persisted) notify("The browser will keep your stacks until you clear this site's data.");
    else notify("The browser may erase your stacks if it runs short of space. Download any that matter.", "info");
  }

  async find(name: StackKey) {
    return (await this.#engineOf(name).listStacks(name.project)).find((stack) => sameStack(stack, name));
  }

  /** The first of these stacks whose gateway is at `url`. A stack on some other gateway is not this one's to take. */
  async connectedTo(stacks: readonly StackRef[], url: string): Promise<StackRef | undefined> {
    for (const stack of stacks) if ((await readDraft(this.engine, stack))?.endpoints?.gateway === url) return stack;
    return undefined;
  }

  /** The name itself, or the first of `name-2`, `name-3`... that no stack has. */
  async freeName(key: StackKey): Promise<StackRef> {
    const { project, stack } = key;
    const taken = new Set((await this.#engineOf(key).listStacks(project)).map((summary) => summary.stack));
    let free = stack;
    for (let n = 2; taken.has(free); n++) free = `${stack}-${n}`;
    return { project, stack: free };
  }

  async close(): Promise<void> {
    await this.session?.close();
    await this.team?.engine.close();
    await this.engine.close();
  }

  #mustBeIdle(): void {
    if (this.session?.working) throw new StackstepError("locked", "Wait for this run to end, or cancel it, first.");
    this.session?.keeper.requireNoConflict();
  }

  async #prepareToLeave(): Promise<void> {
    this.#mustBeIdle();
    await saveOrDrop(this.session);
  }

  /** It could still be edited while the next stack was opening. */
  async #closeSession(): Promise<void> {
    await saveOrDrop(this.session);
    await this.session?.close();
  }

  /** One of this browser's own stacks stays open. */
  async #prepareToChangeTeam(): Promise<void> {
    this.#mustBeIdle();
    if (this.session?.shared) await saveOrDrop(this.session);
  }

  /** This only says where `resume` begins, so a full disk must not keep a closed stack on the page. */
  #remember(key: StackKey): Promise<void> {
    return writeLastStack(this.engine, key).catch(() => {});
  }

  #tabsOf(key: StackKey) {
    return this.stored ? otherTabs(key) : undefined;
  }

  #engineOf({ backend }: StackKey): Engine {
    if (backend === undefined) return this.engine;
    if (backend !== this.team?.backend) throw new StackstepError("closed", `${backend} is no longer open.`);
    return this.team.engine;
  }

  /** `selectStack` would make again a stack that a teammate has removed. */
  async #open(key: StackKey): Promise<Stack | undefined> {
    if (key.backend && !(await this.find(key)))
      throw new StackstepError("not-found", `The team has no stack ${stackName(key)} that you may read.`);
    return this.#unlock(key);
  }

  #unlock(key: StackKey, options?: Pick<StackOptions, "mode" | "connection">): Promise<Stack | undefined> {
    const known = this.#passphrases.get(idOf(key));
    return withPassphrase(`A passphrase protects ${fullName(key)}.`, async (passphrase = known) => {
      const stack = await this.#engineOf(key).selectStack({ ...refOf(key), ...options, passphrase });
      this.#passphrases.set(idOf(key), passphrase);
      return stack;
    });
  }

  /** Takes what this browser keeps beside a stack to its new name or place. */
  async #carry(from: StackKey, to: StackKey, change: (draft: StackDraft) => StackDraft): Promise<void> {
    await this.session?.close();
    const draft = await readDraft(this.engine, from);
    await writeDraft(this.engine, to, draft && change(draft));
    await writeDraft(this.engine, from, undefined);
    this.#tabsOf(from)?.tell("stack");
    this.#passphrases.set(idOf(to), this.#passphrases.get(idOf(from)));
    this.#passphrases.delete(idOf(from));
  }

  /** A gateway that starts again has a new token, which this browser's own stacks on it need too. */
  async #renewToken({ gateway }: Team): Promise<void> {
    for (const summary of await this.engine.listStacks()) {
      const { endpoints } = (await readDraft(this.engine, summary)) ?? {};
      const onlyThere = endpoints?.gateway === gateway.url && Object.keys(endpoints.providers ?? {}).length === 0;
      if (onlyThere && !summary.hasPassphrase)
        await this.engine.selectStack({ ...refOf(summary), connection: { gateway } });
    }
  }

  async #setTeam(team: Team | undefined): Promise<void> {
    const { team: previous, session } = this;
    await writeTeam(this.engine, team && accessOf(team));
    this.team = team;
    if (session?.shared) {
      await session.close();
      this.session = undefined;
      await this.resume();
    }
    this.changed();
    void previous?.engine.close();
  }

  /** A team's stack starts with no program, which its session then looks for in history. Any other might empty it. */
  #firstDraft({ project, mode }: Stack, backend: string | undefined): StackDraft {
    if (!backend) return { yaml: emptyProgram(project, mode) };
    return (mode === "real" && this.team && hostedDraft(this.team, project)) || { yaml: "" };
  }

  async #show(stack: Stack, fresh?: StackDraft, backend?: string): Promise<void> {
    const key = { ...refOf(stack), backend };
    if (fresh) await writeDraft(this.engine, key, fresh);
    // Whoever replaces the open stack's draft has asked about its edit already.
    if (this.session && sameKey(this.session.key, key)) await (fresh ? this.session.close() : this.#closeSession());
    const draft = (await readDraft(this.engine, key)) ?? this.#firstDraft(stack, backend);
    const session = await Session.open(this.#engineOf(key), stack, draft, { backend, tabs: this.#tabsOf(key) });
    await this.#closeSession().catch(async (error) => {
      await session.close();
      throw error;
    });
    await this.#remember(key);
    this.session = session;
    this.changed();
  }
}
