export { killBrowser, launchChromium, launchFirefox, launchProfile } from "./launch.ts";
export { buildPage, repository, serveEnginePage, servePage, servePlayground } from "./pages.ts";
export { type Site, serveFolder } from "./serve.ts";
