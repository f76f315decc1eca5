import { expect, type Page } from "@playwright/test";

/** Opens files in the playground, as a reader would. */
export async function openFiles(page: Page, files: string | { name: string; mimeType: string; buffer: Buffer }) {
  await page.goto("./");
  await page.getByRole("button", { name: "My cluster", exact: true }).click();
  await page.locator("input[type=file]").setInputFiles(files);
}

export async function untilSimulated(page: Page, timeout?: number) {
  await expect(page.locator(".viewer .large-cluster")).toBeVisible({ timeout });
  await page.locator(".controls .simulation").waitFor({ state: "detached", timeout });
}

/** Puts the pointer on the timeline, at this part of the run. */
export async function pointAt(page: Page, part: number) {
  const box = await page.locator(".timeline").boundingBox();
  if (!box) throw new Error("there is no timeline");
  await page.mouse.move(box.x + 8 + part * (box.width - 16), box.y + 12);
}

/** Clicks on the timeline, and waits for the exact moment. */
export async function seek(page: Page, part: number, timeout?: number) {
  const step = await page.locator(".caption").getAttribute("data-step");
  await pointAt(page, part);
  await page.mouse.down();
  await page.mouse.up();
  await page.locator(`.viewer:not(.seeking) > .caption:not([data-step="${step ?? ""}"])`).waitFor({ timeout });
}
