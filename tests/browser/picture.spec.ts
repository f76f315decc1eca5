// The picture with real letters, and what leaves the page as a picture or as text.

import { readFileSync } from "node:fs";

import { expect, test, type Page } from "@playwright/test";

import { item, open, press } from "./support/playground";

test.use({ contextOptions: { reducedMotion: "reduce" } });

/** Walks to the end, and names the labels that overlap. The Rust tests do so for every story, with estimated widths. */
function overlaps(page: Page) {
  return page.locator(".viewer").evaluate(async (viewer) => {
    const number = () => viewer.querySelector(".caption")?.getAttribute("data-step");
    const found = new Set<string>();
    for (;;) {
      const labels = [...viewer.querySelectorAll(".stage [data-key] text, .handle, .messages text")]
        .map((label) => ({ text: label.textContent, picture: label.closest(".stage, svg.scene:not(.stage *)"), box: label.getBoundingClientRect() }))
        .filter(({ box }) => box.width > 0);
      for (const [index, a] of labels.entries()) {
        for (const b of labels.slice(0, index).filter((b) => b.picture === a.picture)) {
          const across = Math.min(a.box.right, b.box.right) - Math.max(a.box.left, b.box.left);
          const down = Math.min(a.box.bottom, b.box.bottom) - Math.max(a.box.top, b.box.top);
          // A box is a little higher than its letters.
          if (across > 1 && down > 3) found.add(`${a.text} is on ${b.text}`);
        }
      }
      if (viewer.querySelector("[data-kind=end]")) return [...found];
      const before = number();
      viewer.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
      for (let turns = 0; turns < 4; turns += Number(number() !== before)) await new Promise((next) => setTimeout(next));
    }
  });
}

for (const width of [360, 700, 1440]) {
  test(`no two labels overlap at ${String(width)} px`, async ({ page }) => {
    test.slow();
    await page.setViewportSize({ width, height: 900 });
    const tickets = ["yarn-4148", "yarn-2022", "yarn-1408", "yarn-9598", "slider-828"];
    for (const story of ["allocation", ...tickets.map((ticket) => `${ticket}&variant=before`)]) {
      await page.goto("about:blank");
      await open(page, `#v=1&story=${story}`);
      expect(await overlaps(page), story).toEqual([]);
    }
  });
}

for (const [width, height] of [[360, 740], [740, 360]] as const) {
  test(`on a phone of ${String(width)} by ${String(height)}, the caption and the node that it names are in sight`, async ({ page }) => {
    await page.setViewportSize({ width, height });
    await open(page, "#v=1&story=allocation&at=preemption");
    await expect(page.locator(".headline")).toBeInViewport({ ratio: 1 });
    await expect(item(page, "book:nightly#4")).toBeInViewport({ ratio: 0.9 });
    await expect(page.getByRole("button", { name: "Play", exact: true })).toBeInViewport({ ratio: 1 });
  });
}

test("a message leads to its step, and the diagram exports as SVG and Mermaid", async ({ page }) => {
  await open(page, "#v=1&story=yarn-4148&variant=after&at=14s");
  await page.locator(".messages").getByRole("button", { name: /reply: kill A#1/ }).click();
  await expect(page.locator(".controls")).toContainText("0:11");
  await press(page, "Share");
  await press(page, "Copy messages as Mermaid");
  await expect(page.getByLabel("Copied text")).toHaveValue(/^sequenceDiagram\n[^]*RM->>N0: 0:11 reply: kill A#35;1/);
  const download = page.waitForEvent("download");
  await press(page, "Messages as SVG");
  expect(readFileSync(await (await download).path(), "utf8")).toContain("reply: kill A#1");
});

test("a comparison is exported whole: both sides by name, and the outcome", async ({ page }) => {
  await open(page, "#v=1&story=yarn-1408&compare=before,after&at=12s");
  await expect(page.locator(".outcomes")).toBeInViewport();
  await press(page, "Share");
  const download = page.waitForEvent("download");
  await press(page, "SVG");
  const texts = [readFileSync(await (await download).path(), "utf8")];
  for (const name of ["Copy as Markdown", "Copy for Jira"]) {
    await press(page, name);
    await expect(page.getByLabel("Copied text")).not.toHaveValue(texts.at(-1) ?? "");
    texts.push(await page.getByLabel("Copied text").inputValue());
  }
  for (const text of texts) {
    for (const part of ["YARN-1408", "Deliver it dead (before 2.5)", "Checked against Hadoop 2.4.1", "Outcome", "✓"]) expect(text).toContain(part);
  }
});
