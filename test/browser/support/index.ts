export { killBrowser, launchChromium, launchFirefox, launchProfile } from "./launch.ts";
export {
  buildPackage,
  dist,
  repository,
  serveBundledPage,
  serveEnginePage,
  servePage,
  servePlayground,
} from "./pages.ts";
export { type Site, serveFolder } from "./serve.ts";
