// What the page's address asks for.
export type Route =
  | { readonly view: "prototype" }
  | { readonly view: "learn"; readonly rest: string }
  | { readonly view: "scene"; readonly packed: string }
  | { readonly view: "connect"; readonly link: string };

export function currentRoute(): Route {
  const [, view, rest = ""] = /^#\/(learn|scene|connect)\b(.*)$/.exec(location.hash) ?? [];
  if (view === "learn") return { view, rest };
  if (view === "scene") return { view, packed: rest.slice(1) };
  return view === "connect" ? { view, link: location.href } : { view: "prototype" };
}

/** In a frame the page is always compact, and so never shows another site the stacks that this browser holds. */
export const compact = window.top !== window || new URLSearchParams(location.search).has("embed");

export const pageUrl = (hash: string, query = ""): string => `${location.origin}${location.pathname}${query}${hash}`;
