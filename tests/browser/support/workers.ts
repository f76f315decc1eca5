import type { Page } from "@playwright/test";

/** How many of the page's workers have this role. */
export async function countWorkers(page: Page, role: string) {
  // A worker may end while it is being asked.
  const roles = await Promise.all(page.workers().map((worker) => worker.evaluate(() => self.name).catch(() => "")));
  return roles.filter((name) => name === role).length;
}
