// A browser whose storage has run out.
import type { Page } from "playwright-core";

const inWorkers = (page: Page, action) => Promise.all(page.workers().map((worker) => worker.evaluate(action)));

/** Every write to IndexedDB by the page's workers fails, until `freeSpace`. */
export const fillDisk = (page: Page) =>
  inWorkers(page, () => {
    globalThis.put = IDBObjectStore.prototype.put;
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("", "QuotaExceededError");
    };
  });

export const freeSpace = (page: Page) => inWorkers(page, "IDBObjectStore.prototype.put = globalThis.put");
