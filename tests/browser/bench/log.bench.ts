// Opens the 200 MB log that `cargo xtask bench log` has written, and seeks in it.

import { expect, test } from "@playwright/test";

import { open, press } from "../support/playground";

const SEEKS = [0.9, 0.1, 0.5, 0.3, 0.7];

test("a 200 MB log plays in a tab", async ({ page }) => {
  await open(page);
  await press(page, "My cluster");
  const start = performance.now();
  await page.locator("input[type=file]").setInputFiles(process.env.LOG ?? "");
  await expect(page.locator("progress")).toBeVisible();
  await expect(page.locator(".why")).toContainText("waiting?", { timeout: 120_000 });
  console.log(`opened on its longest wait in ${((performance.now() - start) / 1000).toFixed(1)} s`);

  const [timeline, caption] = [page.locator(".timeline"), page.locator(".caption")];
  const width = (await timeline.boundingBox())?.width ?? 0;
  const times = [];
  for (const part of SEEKS) {
    const [before, began] = [(await caption.getAttribute("data-step")) ?? "", performance.now()];
    await timeline.click({ position: { x: part * width, y: 20 } });
    await expect(caption).not.toHaveAttribute("data-step", before);
    times.push(Math.round(performance.now() - began));
  }
  console.log(`seeks took ${times.join(", ")} ms`);
});
