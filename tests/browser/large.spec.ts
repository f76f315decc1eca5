import { readFileSync } from "node:fs";

import { AxeBuilder } from "@axe-core/playwright";
import { expect, test, type Page } from "@playwright/test";

import { openFiles, seek, untilSimulated } from "./support/large";
import { countWorkers } from "./support/workers";

const MEDIUM = "{seed: 1, until: 10m, generate: {nodes: 120, queues: 60, apps: 90, tasks: 2500, over: 10m, load: [50, 110]}}";
/** It would simulate for far longer than a test lasts, and is so busy that playing soon catches up with a stop. */
const ENDLESS = "{seed: 1, generate: {nodes: 200, queues: 10, apps: 2000, tasks: 20000000, over: 200h}}";

const open = (page: Page, text: string) => openFiles(page, { name: "large.yaml", mimeType: "text/plain", buffer: Buffer.from(text) });
const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

async function openBusy(page: Page) {
  await open(page, MEDIUM);
  await untilSimulated(page);
  await seek(page, 0.8);
}

const shades = (page: Page) =>
  page.locator("canvas.heat").evaluate((canvas: HTMLCanvasElement) => {
    const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? new Uint8ClampedArray();
    return new Set(new Uint32Array(pixels.buffer).filter((pixel) => pixel >>> 24 === 255)).size;
  });

test.use({ viewport: { width: 1280, height: 860 }, reducedMotion: "reduce" });

test("a worker and time slices show the same moment", async ({ page, context }) => {
  const barred = await context.newPage();
  await barred.addInitScript(() => Reflect.deleteProperty(window, "Worker"));
  await Promise.all([openBusy(page), openBusy(barred)]);
  expect([await countWorkers(page, "player"), barred.workers().length]).toEqual([1, 0]);
  for (const part of [".caption", ".totals", ".lists", ".inspector"]) {
    await expect(barred.locator(part)).toHaveText((await page.locator(part).textContent()) ?? "");
  }
});

test("a run plays while it is simulated, and can be stopped and resumed", async ({ page }) => {
  await open(page, ENDLESS);
  const progress = page.locator(".controls .simulation");
  await expect(progress).toContainText("Simulated to");
  await press(page, "Play");
  await expect(page.locator(".caption")).toContainText("The cluster is");
  await expect(page.locator(".clock")).not.toHaveText("0:00");

  await press(page, "Stop");
  await expect(progress).toContainText("Stopped at");
  // Playing ends where the simulation did.
  await expect(page.getByRole("button", { name: "Play", exact: true })).toBeVisible({ timeout: 60_000 });
  const reached = async () => Number(await progress.locator("progress").getAttribute("value"));
  const stoppedAt = await reached();
  await page.locator(".viewer").press("End");
  await expect(page.locator(".controls .progress")).toHaveText(/^step ([\d,]+) of \1 so far$/);
  await press(page, "Resume");
  await expect.poll(reached).toBeGreaterThan(stoppedAt);

  await page.evaluate(() => (location.hash = "#v=1&story=allocation"));
  await expect(page.locator(".large-cluster")).toHaveCount(0);
  await expect.poll(() => countWorkers(page, "player")).toBe(1);
});

test("the heat map zooms into a node, and the lists fold, scroll and search", async ({ page }) => {
  await openBusy(page);
  await expect.poll(() => shades(page)).toBeGreaterThan(3);
  const { violations } = await new AxeBuilder({ page }).include(".large-cluster").analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);

  await test.step("pictures show the map", async () => {
    await press(page, "Share");
    const download = page.waitForEvent("download");
    await press(page, "SVG");
    expect(readFileSync(await (await download).path(), "utf8")).toMatch(/<path class="heat-\d+" d="M/);
    await page.keyboard.press("Escape");
  });

  await test.step("zoom", async () => {
    const [map, why] = [page.getByRole("application"), page.locator(".why .heading")];
    await map.press("ArrowRight");
    await expect(map.getByRole("status")).toContainText("n1 ");
    await map.press("Enter");
    await expect(why).toHaveText("Node n1");
    await map.press("ArrowRight");
    await expect(page.locator('.cluster [data-key="node:1"]')).toBeVisible();
    await page.locator('.cluster [data-key^="book:"]').first().click();
    await expect(page.locator(".why")).toContainText("Why did it go there?");
    await map.press("Escape");
    await expect(page.locator(".cluster .stage")).toHaveCount(0);

    await page.getByLabel("Find nodes").fill("n11");
    await expect(page.locator(".legend")).toContainText('11 nodes matching "n11"');
    await page.getByLabel("Find nodes").press("Enter");
    await expect(why).toHaveText("Node n11");
    await press(page, "All nodes");
  });

  await test.step("lists", async () => {
    const [queues, apps] = [page.getByRole("treeitem"), page.getByRole("listbox").getByRole("option")];
    await expect(page.getByRole("treeitem", { level: 2 })).toHaveCount(0);
    await queues.first().press("ArrowRight");
    await expect(queues.nth(1)).toHaveAttribute("aria-level", "2");

    await press(page, "All");
    await expect(apps.first()).toContainText("app-1");
    const total = (await apps.first().getAttribute("aria-setsize")) ?? "";
    expect(await apps.count()).toBeLessThan(Number(total));
    await page.locator(".list").last().evaluate((list) => (list.scrollTop = list.scrollHeight));
    await expect(apps.last()).toHaveAttribute("aria-posinset", total);

    await page.getByLabel("Find applications").fill("APP-23");
    await expect(apps).toHaveCount(1);
    await expect(apps.locator("mark")).toHaveText("app-23");
    await apps.click();
    await expect(page.locator(".why .heading")).toContainText("app-23");
  });
});

test("one click ranks the longest waits of the whole run, and another goes to one", async ({ page }) => {
  await open(page, MEDIUM);
  await untilSimulated(page);
  await press(page, "Longest waits");
  const rows = page.getByRole("listbox").getByRole("option");
  await expect(rows.locator(".waited").nth(9)).toBeVisible();
  const seconds = (await rows.locator(".waited").allTextContents()).map((text) => text.split(":").reduce((sum, part) => 60 * sum + Number(part), 0));
  expect(seconds).toEqual([...seconds].sort((a, b) => b - a));

  const name = await rows.first().locator("b").textContent();
  await rows.first().click();
  await expect(page.locator(".why .heading")).toContainText(name ?? "");
  await expect(page.locator(".clock")).not.toHaveText("0:00");
});

test("two large runs show both heat maps, and who gains and loses", async ({ page }) => {
  await openBusy(page);
  await press(page, "Compare");
  await page.getByLabel("Settings to compare with").fill("yarn.scheduler.capacity.maximum-am-resource-percent=0.002");
  await press(page, "Compare with the text");
  await expect(page.locator(".side canvas.heat")).toHaveCount(2);
  await expect(page.locator(".gains .loss li").first()).toContainText("root.");
});
