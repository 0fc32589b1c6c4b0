// The whole page: it follows the address, and opens the workspace that the address needs.
import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { StackstepError } from "stackstep";
import { openFiles } from "../files/open.ts";
import { action } from "../ui/section.ts";
import "../prototype/prototype-view.ts";
import { compact, currentRoute, pageUrl, type Route } from "../routes.ts";
import { captureScene } from "../scene/scene.ts";
import { stackName } from "../session/names.ts";
import { follow } from "../session/observable.ts";
import type { Session } from "../session/session.ts";
import "../team/team-banners.ts";
import { LightElement } from "../ui/element.ts";
import { icon } from "../ui/icons.ts";
import { attempt, dismissToast, messageOf, messageView, notice, notify } from "../ui/notices.ts";
import { Workspace } from "../workspace/workspace.ts";
import { acceptDrops } from "./drop.ts";
import { followGatewayLink } from "./gateway-link.ts";
import { brand, header } from "./header.ts";
import "./shell.css";
import { modeBadge, showStacksDialog } from "./stacks-dialog.ts";

class PlaygroundApp extends LightElement {
  static override properties = { route: { state: true }, workspace: { state: true }, failure: { state: true } };
  declare private route: Route;
  /** The one that is shown, or was before Learn. */
  declare private workspace: Workspace | undefined;
  declare private failure: unknown;

  /** The user's own stacks. */
  private own: Workspace | undefined;
  /** A shared scene lives in memory, apart from them. */
  private shared: { readonly packed: string; readonly workspace: Workspace } | undefined;
  private storage: "indexeddb" | "memory" = compact ? "memory" : "indexeddb";
  private opening: Promise<void> = Promise.resolve();

  constructor() {
    super();
    follow(this, () => this.workspace);
    addEventListener("hashchange", () => {
      dismissToast();
      this.navigate();
    });
    addEventListener("focus", () => this.workspace?.session?.lookout.catchUp().catch(() => {}));
    addEventListener("beforeunload", (event) => {
      const session = this.own?.session;
      if (!session) return;
      const isAtStake = session.working && (!session.simulated || session.shared);
      if (isAtStake || session.unsaved || session.view.info.unsaved) event.preventDefault();
    });
    acceptDrops(() => {
      const { workspace, route } = this;
      if (!workspace || route.view === "learn" || compact) return undefined;
      return (files) => attempt(async () => openFiles(workspace, await files));
    });
    this.navigate();
  }

  private navigate() {
    const route = currentRoute();
    // The code in a gateway's link must not stay in the address, nor in history.
    if (route.view === "connect") history.replaceState(null, "", "#/");
    this.route = route;
    this.failure = undefined;
    this.opening = this.opening.then(() =>
      this.open(route).catch((error) => {
        if (this.route === route) this.failure = error;
      }),
    );
  }

  private async open(route: Route) {
    if (route.view === "learn") {
      await import("../learn/index.ts");
    } else if (route.view === "scene") {
      this.workspace = await this.openScene(route.packed);
    } else {
      const own = await this.openOwn();
      let opened: string | undefined;
      if (route.view === "connect") {
        await attempt(async () => {
          opened = await followGatewayLink(own, route.link);
        });
      }
      if (!own.session) await own.resume();
      this.workspace = own;
      if (opened === "backend" && !own.session?.shared) void attempt(() => showStacksDialog(own));
    }
  }

  private async openOwn(): Promise<Workspace> {
    this.own ??= await Workspace.open(this.storage);
    return this.own;
  }

  private async openScene(packed: string): Promise<Workspace> {
    if (this.shared?.packed === packed) return this.shared.workspace;
    this.workspace = undefined;
    const scene = await (await import("../scene/link.ts")).readScene(packed);
    const workspace = await Workspace.open("memory");
    await workspace.addScene(scene).catch(async (error) => {
      await workspace.close();
      throw error;
    });
    void this.shared?.workspace.close();
    this.shared = { packed, workspace };
    return workspace;
  }

  protected override render() {
    const { route, workspace, shared } = this;
    const learning = route.view === "learn";
    const home = learning && shared && workspace === shared.workspace ? `#/scene/${shared.packed}` : "#/";
    const changed = () => this.requestUpdate();
    return html`
      ${compact ? nothing : header({ learning, home, workspace: this.failure ? undefined : workspace, changed })}
      <main class="stacked">${this.failure ? this.failed() : this.content()}</main>
      ${compact ? this.footer() : nothing}
    `;
  }

  private content() {
    const { route, workspace } = this;
    if (route.view === "learn") return html`<learn-view .route=${route.rest}></learn-view>`;
    const session = workspace?.session;
    if (!workspace || !session)
      return html`<p class="empty starting" role="status">${icon("spinner")} Starting the engine…</p>`;
    return html`
      ${workspace.stored || compact ? nothing : this.unsavedBanner(workspace, session)}
      ${session.shared ? html`<team-banners .session=${session} .workspace=${workspace}></team-banners>` : nothing}
      ${keyed(
        session,
        html`<prototype-view
          .session=${session}
          .workspace=${workspace}
          @step-through=${() => attempt(() => this.stepThrough(session))}
        ></prototype-view>`,
      )}
    `;
  }

  private unsavedBanner(workspace: Workspace, session: Session) {
    if (workspace === this.own) return notice("warn", "Nothing is saved: all of this goes when the tab closes.");
    const text = html`<strong>A shared scene.</strong> Try anything: nothing here is saved, and your own stacks are untouched.`;
    const keep = async () => {
      const own = await this.openOwn();
      await own.addScene(await captureScene(session.stack, session.draft));
      // Not by the hash, whose event would come later and take the message away.
      history.pushState(null, "", "#/");
      this.navigate();
      if (own.session) notify(`Kept as ${stackName(own.session.stack)}.`);
    };
    return notice("info", text, [action("Keep a copy", keep), html`<a href="#/">Go to my stacks</a>`]);
  }

  private failed() {
    const { failure, route } = this;
    const noStorage = failure instanceof StackstepError && /^(storage-|newer-format)/.test(failure.code);
    const inMemory = () => {
      this.storage = "memory";
      this.own = undefined;
      this.navigate();
    };
    return html`<div class="card column failed" role="alert">
      <h2>${route.view === "scene" ? "This link could not be opened" : "The playground could not start"}</h2>
      <p>${messageView(messageOf(failure))}</p>
      <div class="row">
        ${route.view === "scene" ? html`<a href="#/">Go to the playground</a>` : action("Try again", () => location.reload())}
        ${noStorage && route.view !== "scene" ? action("Go on without saving", inMemory) : nothing}
      </div>
    </div>`;
  }

  private footer() {
    return html`<footer class="embedded line">
      <h1 class="brand line">${brand}</h1>
      ${modeBadge("simulated")}
      <a class="open" href=${pageUrl(location.hash)} target="_blank" rel="noopener">Open in the playground</a>
    </footer>`;
  }

  private async stepThrough(session: Session) {
    location.hash = await (await import("./share-dialog.ts")).stepperLink(session);
  }
}

customElements.define("playground-app", PlaygroundApp);
