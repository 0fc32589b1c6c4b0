// The graph element's contents, loaded on demand.
import { html, type LitElement, nothing, svg } from "lit";
import { guard } from "lit/directives/guard.js";
import { ref } from "lit/directives/ref.js";
import type { ResourceChange } from "../../model/changes.ts";
import { prose } from "../markup.ts";
import { indexPlan } from "../plan/plan.ts";
import { count, plural, shortName } from "../wording.ts";
import { Camera } from "./camera.ts";
import { arrowheads, edgeView, graphStyles, nodeView, type Role } from "./drawing.ts";
import { fold, nestingOf, READABLE_NODES, readableDepth } from "./folding.ts";
import { shortNames } from "./labels.ts";
import { layOut } from "./layout.ts";
import { affectedBy, networkOf, partToDraw } from "./network.ts";

const DIRECTIONS = new Map([
  ["ArrowLeft", [-1, 0]],
  ["ArrowRight", [1, 0]],
  ["ArrowUp", [0, -1]],
  ["ArrowDown", [0, 1]],
] as const) as ReadonlyMap<string, readonly [number, number]>;
const ZOOM_STEP = 1.3;
const PAN_STEP = 80;

export class GraphView {
  readonly #host: LitElement;
  readonly #choose: (urn: string | undefined) => void;
  readonly #camera: Camera;
  #plan = indexPlan([], [], false);
  #network = networkOf([]);
  #nesting = nestingOf(this.#network);
  #folded = fold(this.#network, this.#nesting, () => true);
  /** Whether each component that the user has folded or unfolded is open. */
  readonly #opened = new Map<string, boolean>();
  #layout = layOut([], []);
  /** What the layout was made from. A step's progress changes the colours and not this. */
  #shape = "";
  #order: readonly string[] = [];
  #cutEdges = 0;
  #selected: string | undefined;
  #causes = new Set<string>();
  #affected = new Set<string>();
  /** How many resources the selected one affects. */
  #reach = 0;
  #missing: string | undefined;

  constructor(host: LitElement, select: (change: ResourceChange | undefined) => void) {
    this.#host = host;
    this.#choose = (urn) => select(this.#plan.get(urn));
    this.#camera = new Camera(() => host.requestUpdate());
    const root = host.renderRoot as ShadowRoot;
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, graphStyles.styleSheet as CSSStyleSheet];
  }

  /** `ended` says that the changes are those of a run that is over. */
  show(changes: readonly ResourceChange[], urn: string | undefined, ended = false): void {
    const isNew = changes !== this.#plan.changes;
    if (isNew) {
      this.#plan = indexPlan(changes, [], ended);
      this.#network = networkOf(changes);
      this.#nesting = nestingOf(this.#network);
    }
    const selected = urn !== undefined && this.#network.nodes.has(urn) ? urn : undefined;
    const moved = selected !== this.#selected;
    this.#selected = selected;
    this.#missing = undefined;
    const { holders } = this.#nesting;
    for (let holder = holders.get(selected ?? ""); holder; holder = holders.get(holder)) this.#opened.set(holder, true);
    const isHidden = selected !== undefined && this.#folded.nodeOf(selected) !== selected;
    if (isNew || isHidden) this.#fold();
    this.#arrange(moved);
  }

  #fold(): void {
    const openAbove = readableDepth(this.#nesting);
    const isOpen = (urn: string) => this.#opened.get(urn) ?? (this.#nesting.depths.get(urn) ?? 0) < openAbove;
    this.#folded = fold(this.#network, this.#nesting, isOpen);
  }

  #arrange(moved: boolean): void {
    const selected = this.#selected;
    const { network, nodeOf } = this.#folded;
    this.#causes = new Set(selected ? this.#plan.explain(selected).map((link) => nodeOf(link.urn)) : []);
    const affected = selected ? affectedBy(this.#network, selected) : new Set<string>();
    this.#reach = affected.size - 1;
    this.#affected = new Set([...affected].map(nodeOf));

    const part = partToDraw(network, selected ? [selected, ...this.#causes, ...this.#affected] : []);
    const shape = JSON.stringify([part.urns, part.edges]);
    const reshaped = shape !== this.#shape;
    this.#cutEdges = part.cutEdges;
    if (reshaped) {
      this.#shape = shape;
      this.#layout = layOut(part.urns, part.edges);
      this.#order = [...this.#layout.nodes.keys()];
      this.#camera.setContent(this.#layout, this.#order.length > READABLE_NODES || network !== this.#network);
    }
    const centre = selected && this.#layout.nodes.get(selected);
    if ((moved || reshaped) && centre) this.#camera.reveal(centre);
  }

  get #canFold(): boolean {
    return this.#nesting.components.has(this.#selected ?? "");
  }

  #toggle = (): void => {
    if (!this.#selected || !this.#canFold) return;
    this.#opened.set(this.#selected, this.#folded.contents.has(this.#selected));
    this.#fold();
    this.#arrange(false);
    this.#host.requestUpdate();
  };

  #roleOf = (urn: string): Role => {
    if (this.#selected === undefined) return undefined;
    if (urn === this.#selected) return "selected";
    return this.#causes.has(urn) ? "cause" : this.#affected.has(urn) ? "affected" : "apart";
  };

  #onClick = (event: MouseEvent): void => {
    // The first click of two may have moved the picture, and put another node under the pointer.
    if (event.detail > 1) return;
    const node = (event.target as Element).closest<SVGElement>(".node");
    this.#choose(node ? this.#order[Number(node.dataset.index)] : undefined);
  };

  #onKey = (event: KeyboardEvent): void => {
    const { key } = event;
    const direction = DIRECTIONS.get(key);
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (direction && event.shiftKey) this.#camera.pan(-direction[0] * PAN_STEP, -direction[1] * PAN_STEP);
    else if (direction) this.#choose(this.#neighbour(direction));
    else if (key === "+" || key === "=") this.#camera.zoom(ZOOM_STEP);
    else if (key === "-") this.#camera.zoom(1 / ZOOM_STEP);
    else if (key === "Enter" && this.#canFold) this.#toggle();
    else if (key === "0") this.#camera.fit();
    else if (key === "Escape" && this.#selected) this.#choose(undefined);
    else return;
    event.preventDefault();
  };

  /** Up and down follow an edge where there is one. Otherwise the keys go through the picture in reading order. */
  #neighbour([dx, dy]: readonly [number, number]): string | undefined {
    const urn = this.#selected;
    if (urn === undefined) return this.#order[0];
    const { needs, users } = this.#folded.network;
    const linked = dy < 0 ? needs.get(urn)?.[0]?.from : dy > 0 ? users.get(urn)?.[0]?.to : undefined;
    return linked ?? this.#order[this.#order.indexOf(urn) + dx + dy] ?? urn;
  }

  /** Enter finds the resource of that name, and then each further one whose name holds the text. */
  #onFind = (event: KeyboardEvent): void => {
    const text = (event.target as HTMLInputElement).value.trim().toLowerCase();
    if (event.key !== "Enter" || !text) return;
    const exact = ({ name }: ResourceChange) => Number(name.toLowerCase() === text);
    const found = [...this.#network.nodes.values()]
      .filter(({ name }) => name.toLowerCase().includes(text))
      .sort((a, b) => exact(b) - exact(a));
    const next = found[(found.findIndex(({ urn }) => urn === this.#selected) + 1) % found.length];
    this.#missing = next ? undefined : text;
    if (next) this.#choose(next.urn);
    this.#host.requestUpdate();
  };

  render() {
    if (this.#order.length === 0) return html`<p class="empty" role="status">No resources to draw.</p>`;
    const camera = this.#camera;
    const active = this.#selected === undefined ? -1 : this.#order.indexOf(this.#selected);
    const isFolded = this.#folded.contents.has(this.#selected ?? "");
    return html`<div class="frame">
      <div class="tools">
        <input type="search" placeholder="Find a resource" aria-label="Find a resource, then press Enter" @keydown=${this.#onFind} />
        ${this.#canFold ? html`<button @click=${this.#toggle}>${isFolded ? "Unfold" : "Fold"}</button>` : nothing}
        <button aria-label="Zoom out" @click=${() => camera.zoom(1 / ZOOM_STEP)}>−</button>
        <button aria-label="Zoom in" @click=${() => camera.zoom(ZOOM_STEP)}>+</button>
        <button @click=${() => camera.fit()}>Fit</button>
      </div>
      <div class="canvas" role="listbox" tabindex="0" ${ref(camera.attach)}
        aria-label="Dependency graph. Arrow keys select, Shift and arrow keys pan, plus and minus zoom, Enter folds or unfolds a component."
        aria-activedescendant=${active < 0 ? nothing : `node-${active}`}
        @click=${this.#onClick} @dblclick=${this.#toggle} @keydown=${this.#onKey}>
        <svg role="presentation">
          <defs>${arrowheads}</defs>
          <g class="picture" transform=${camera.transform.toString()}>
            ${guard([this.#folded, this.#selected], () => this.#picture())}
          </g>
        </svg>
      </div>
      <div class="caption" role="status" tabindex="0">${this.#caption()}</div>
    </div>`;
  }

  #picture() {
    const { network, contents } = this.#folded;
    const changeOf = (urn: string) => this.#plan.get(urn) as ResourceChange;
    const names = shortNames(this.#order.map((urn) => changeOf(urn).name));
    const nodes = [...this.#layout.nodes].map(([urn, centre], index) => {
      const change = changeOf(urn);
      const needs = (network.needs.get(urn) ?? [])
        .slice(0, 8)
        .map(({ from, label }) => `${shortName(from)} (${label})`);
      return nodeView({
        change,
        index,
        centre,
        role: this.#roleOf(urn),
        name: names.get(change.name) as string,
        needs: needs.join(", "),
        contents: contents.get(urn),
        ended: this.#plan.ended,
      });
    });
    const crowded = nodes.length > READABLE_NODES;
    return svg`<g aria-hidden="true">${this.#layout.edges.map((edge) => edgeView(edge, this.#roleOf, crowded))}</g>${nodes}`;
  }

  #caption() {
    const { network, contents } = this.#folded;
    const [drawn, total] = [this.#order.length, network.nodes.size];
    const around = this.#selected ? "the selection" : "the changes";
    const notes = [
      this.#missing !== undefined && `No resource's name holds “${this.#missing}”.`,
      contents.size > 0 &&
        `${plural(this.#network.nodes.size, "resource")}, with ${plural(contents.size, "component")} folded. Select one to unfold it.`,
      drawn < total &&
        `Showing ${count(drawn)} of ${count(total)} resources, around ${around}. Find or select another to go there.`,
      this.#cutEdges > 0 && `${plural(this.#cutEdges, "edge is", "edges are")} not drawn.`,
    ].filter(Boolean);
    if (this.#selected === undefined) {
      const help =
        "An arrow leads from a resource to one that needs it. Select one to see its cause and what it affects.";
      return html`<p class="muted">${[...notes, help].join(" ")}</p>`;
    }
    const chain = this.#plan.explain(this.#selected);
    const links = chain.length > 8 ? [...chain.slice(0, 4), { text: "…" }, ...chain.slice(-3)] : chain;
    const others = this.#reach;
    const reach = others > 0 ? `Affects ${plural(others, "other resource")}.` : "Nothing depends on it.";
    return html`${links.map(({ text }) => html`<p>${prose(text)}</p>`)}<p class="muted">${[reach, ...notes].join(" ")}</p>`;
  }
}
