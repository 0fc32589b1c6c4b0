// Light or dark: the system's choice, until the user makes their own.
const KEY = "stackstep-theme";
const root = document.documentElement;
const system = matchMedia("(prefers-color-scheme: dark)");

/** A sandboxed frame throws at any touch of `localStorage`, and a theme is not worth an error. */
function storage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

const chosen = new URLSearchParams(location.search).get("theme") ?? storage()?.getItem(KEY);
if (chosen === "light" || chosen === "dark") root.dataset.theme = chosen;

export const isDark = (): boolean => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);

export function toggleTheme(): void {
  root.dataset.theme = isDark() ? "light" : "dark";
  if (isDark() === system.matches) storage()?.removeItem(KEY);
  else storage()?.setItem(KEY, root.dataset.theme);
}
