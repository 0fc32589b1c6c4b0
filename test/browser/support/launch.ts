import { type Browser, type BrowserContext, chromium, firefox } from "playwright-core";
import { executableOf } from "./executables.ts";

const TIMEOUT = 120_000;

const chromiumOptions = (args: readonly string[]) => ({
  executablePath: executableOf("chromium"),
  args: ["--disable-gpu", "--disable-quic", ...args],
  timeout: TIMEOUT,
});

/** Its contexts keep IndexedDB in memory. */
export const launchChromium = (args: readonly string[] = []): Promise<Browser> =>
  chromium.launch(chromiumOptions(args));

/** Chromium with its storage on disk, in the folder `profile`. */
export const launchProfile = (profile: string, args: readonly string[] = []): Promise<BrowserContext> =>
  chromium.launchPersistentContext(profile, chromiumOptions(args));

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
