import { type Browser, type BrowserContext, chromium, firefox } from "playwright-core";
import { executableOf } from "./executables.ts";

const TIMEOUT = 120_000;

const DISABLED_FEATURES = [
  // Each new window would draw the address bar's pop-ups in a process of their own, for half a second of CPU.
  "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI",
  "SpareRendererForSitePerProcess",
  // Chromium reads only the last such list, so this one repeats those that Playwright turns off.
  "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,PaintHolding,ThirdPartyStoragePartitioning",
  "BlockOriginHeaderModificationOnRedirect,AvoidCorsURLLoaderRestartOnRedirect,HttpsUpgrades,AutoDeElevate",
  "DialMediaRouteProvider,GlobalMediaControls,MediaRouter,LensOverlay,Translate,AimEnabled",
  "OptimizationHints,NetworkTimeServiceQuerying",
];

export const CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", `--disable-features=${DISABLED_FEATURES.join()}`];

const chromiumOptions = () => ({ executablePath: executableOf("chromium"), args: CHROMIUM_FLAGS, timeout: TIMEOUT });

/** Its contexts keep IndexedDB in memory. */
export const launchChromium = (): Promise<Browser> => chromium.launch(chromiumOptions());

/** Chromium with its storage on disk, in the folder `profile`. */
export const launchProfile = (profile: string): Promise<BrowserContext> =>
  chromium.launchPersistentContext(profile, chromiumOptions());

/** Ends every process of a browser made by `launchProfile` at once, as a power cut would. */
export async function killBrowser(context: BrowserContext): Promise<void> {
  const browser = context.browser() as Browser;
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const gone = new Promise((resolve) => browser.once("disconnected", resolve));
  for (const { id } of processInfo) {
    try {
      process.kill(id, "SIGKILL");
    } catch {
      // It ended with its parent.
    }
  }
  await gone;
}

/**
 * Playwright's own protocol needs its patched Firefox, so any other is driven over WebDriver BiDi. Playwright is held
 * at 1.64 because later versions send a BiDi command that Firefox ESR 153 lacks.
 */
export function launchFirefox(): Promise<Browser> {
  const executablePath = executableOf("firefox");
  const stock = executablePath !== firefox.executablePath();
  return firefox.launch({ executablePath, timeout: TIMEOUT, ...(stock && { channel: "moz-firefox" }) });
}
