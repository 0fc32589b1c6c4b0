// The graph's nodes and edges in SVG, and their styles.
import { css, nothing, svg } from "lit";
import type { ResourceChange } from "../../model/changes.ts";
import { ICON_PATHS } from "../icons.ts";
import { count, GROUPS, type Group, groupOf, labelOf, nameOfGroup, plural, signOf } from "../wording.ts";
import { type Layout, LONGEST_LABEL, NODE, type Point } from "./layout.ts";

/** What a resource is to the selected one. `undefined` while none is selected. */
export type Role = "selected" | "cause" | "affected" | "apart" | undefined;

const clip = (text: string, most: number) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const clipStart = (text: string, most: number) => (text.length > most ? `…${text.slice(1 - most)}` : text);

export interface Drawn {
  readonly change: ResourceChange;
  readonly index: number;
  readonly centre: Point;
  readonly role: Role;
  /** Cut to fit. */
  readonly name: string;
  readonly needs: string;
  /** Of a folded component. */
  readonly contents: readonly ResourceChange[] | undefined;
  /** The run is over. */
  readonly ended: boolean;
}

/** The first of these that a folded component holds gives it its colour. */
const BY_WEIGHT: readonly Group[] = ["failed", "delete", "replace", "update", "create", ...GROUPS];

function foldedStep(changes: readonly ResourceChange[]) {
  const counts = new Map<Group, number>();
  for (const group of changes.map(groupOf)) counts.set(group, (counts.get(group) ?? 0) + 1);
  const changing = [...new Set(BY_WEIGHT)].filter((group) => group !== "same" && counts.has(group));
  const label = changing.map((group) => `${count(counts.get(group) ?? 0)} ${nameOfGroup(group)}`).join(", ");
  return { group: changing[0] ?? "same", label: label || nameOfGroup("same") };
}

export function nodeView({ change, index, centre: { x, y }, role, name, needs, contents, ended }: Drawn) {
  const { group, label } = contents
    ? foldedStep([change, ...contents])
    : { group: groupOf(change), label: labelOf(change, ended) };
  const marked = role === "cause" || role === "affected";
  const held = contents && `${plural(contents.length, "resource")} folded`;
  const spoken = [
    change.name,
    change.type,
    held,
    label,
    change.protect && "protected",
    marked && role,
    needs && `needs ${needs}`,
  ];
  const box = (offset: number) =>
    svg`<rect x=${offset} y=${offset} width=${NODE.width} height=${NODE.height} rx="8" />`;
  return svg`<g class="node ${group} ${role ?? ""} ${change.certainty ?? ""}" id="node-${index}" data-index=${index} role="option"
    aria-selected=${role === "selected"}
    transform="translate(${x - NODE.width / 2} ${y - NODE.height / 2})">
    <title>${spoken.filter(Boolean).join(", ")}</title>
    ${contents ? box(5) : nothing}${box(0)}
    <text class="name" x="12" y="20">${name}</text>
    <text class="type" x="12" y="36">${held ?? clipStart(change.type, 25)}</text>
    <text class="step" x="12" y="52">${signOf(group)} ${clip(label, marked ? 14 : 23)}</text>
    ${marked ? svg`<text class="role" x=${NODE.width - 10} y="52">${role}</text>` : nothing}
    ${change.protect ? svg`<path class="lock" d=${ICON_PATHS.lock} transform="translate(${NODE.width - 22} 7)" />` : nothing}
  </g>`;
}

/** In a crowded picture only the edges that are lit have labels. */
export function edgeView(
  { edge, path, label }: Layout["edges"][number],
  roleOf: (urn: string) => Role,
  crowded: boolean,
) {
  const [from, to] = [roleOf(edge.from), roleOf(edge.to)];
  const lit = from === "cause" ? to === "cause" || to === "selected" : from !== "apart" && to === "affected";
  return svg`<g class="edge ${edge.kind} ${lit ? "lit" : from ? "apart" : ""}">
    <path d=${path} marker-end="url(#${lit ? "lit-arrow" : "arrow"})" />
    ${lit || !crowded ? svg`<text x=${label.x} y=${label.y + 4}>${clip(edge.label, LONGEST_LABEL)}</text>` : nothing}
  </g>`;
}

export const arrowheads = ["arrow", "lit-arrow"].map(
  (id) => svg`<marker id=${id} viewBox="0 0 10 10" refX="9" refY="5" markerWidth="9" markerHeight="9"
    markerUnits="userSpaceOnUse" orient="auto"><path d="M0 1 10 5 0 9z" /></marker>`,
);

export const graphStyles = css`
  .frame { display: flex; flex-direction: column; height: 100%; }
  .tools { display: flex; gap: 0.4em; padding: 0.55em 0.75em; border-bottom: 1px solid var(--_border); font-size: 0.93em; }
  .tools input { flex: 1; width: 6em; max-width: 18em; margin-inline-end: auto; }
  .canvas { position: relative; flex: 1; min-height: 6em; overflow: hidden; cursor: grab; touch-action: none; user-select: none; }
  .canvas > svg { position: absolute; width: 100%; height: 100%; }
  .caption {
    flex: none; height: clamp(4.2em, 20%, 9em); padding: 0.5em 0.75em; overflow: auto; overflow-wrap: anywhere;
    border-top: 1px solid var(--_border); font-size: 0.93em;
    /* A shade at the foot says that there is more, until the cover that scrolls with the text reaches it. */
    background:
      linear-gradient(var(--_surface), var(--_surface)) bottom / 100% 1em no-repeat local,
      linear-gradient(transparent, color-mix(in srgb, var(--_muted) 40%, transparent)) bottom / 100% 1em no-repeat
      var(--_surface);
  }
  .caption code { font-weight: 600; }

  .node { cursor: pointer; }
  .node rect { fill: color-mix(in srgb, var(--_tone) 7%, var(--_background)); stroke: var(--_tone); stroke-width: 1.25; }
  .node.same rect { stroke: color-mix(in srgb, var(--_muted) 55%, var(--_background)); }
  .node.may rect { stroke-dasharray: 5 3; }
  .node.cause rect, .node.affected rect { stroke-width: 2.5; }
  .node.selected rect { fill: var(--_selection); stroke: var(--_accent); stroke-width: 3.5; }
  .node.apart rect { fill: var(--_background); stroke: var(--_border); }
  text { fill: var(--_muted); font-size: 11px; }
  .name { fill: var(--_text); font-size: 13px; font-weight: 600; }
  .step { fill: var(--_tone); font-weight: 600; }
  .apart text { fill: var(--_muted); font-weight: 400; }
  .role { fill: var(--_accent); font-weight: 600; text-anchor: end; }
  .lock { fill: none; stroke: var(--_text); stroke-width: 1.5; }

  .edge path { fill: none; stroke: var(--_muted); stroke-width: 1.1; }
  .edge:not(.property) path { stroke-dasharray: 4 4; }
  .edge.lit path { stroke: var(--_accent); stroke-width: 2.5; }
  .edge.apart path { stroke: var(--_border); }
  .edge text { font-family: var(--_mono); paint-order: stroke; stroke: var(--_background); stroke-width: 6; stroke-linejoin: round; text-anchor: middle; }
  .edge.lit text { fill: var(--_accent); font-weight: 600; }
  #arrow { fill: var(--_muted); }
  #lit-arrow { fill: var(--_accent); }
`;
