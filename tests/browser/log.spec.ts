// A ResourceManager's log, played in the page.

import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

import { expect, test } from "@playwright/test";

import { open, press } from "./support/playground";

test.use({ viewport: { width: 1440, height: 900 }, contextOptions: { reducedMotion: "reduce" } });

test("the sample log opens on its longest wait, and can be run under other settings", async ({ page }) => {
  await open(page);
  await press(page, "My cluster");
  await press(page, "Play a sample log");
  await expect(page.locator(".why")).toContainText("Why is report 0005 waiting?");
  await expect(page.locator(".why")).toContainText("Queue etl is at its AM limit");
  await page.locator(".findings summary").click();
  await page.locator(".findings li", { hasText: "02:03:35" }).getByRole("button").click();
  await expect(page.locator(".caption")).toContainText("worker3 is lost");

  await press(page, "What if…");
  await expect(page.locator("h1")).toHaveText("What if: resourcemanager.log");
  await expect(page.locator(".remarks")).toContainText("6 of 6 applications come within");
  await expect(page.locator(".workbench")).toBeVisible();
});

test("rotated files play as one log, whose link holds no line of it", async ({ page }) => {
  const packed = readFileSync("tests/hadoop/logs/sample.log.gz");
  const later = Buffer.from("2026-03-01 02:07:00,000 INFO a.B: SECRET\n");
  await open(page);
  await press(page, "My cluster");
  await page.locator("input[type=file]").setInputFiles([
    { name: "rm.log", mimeType: "text/plain", buffer: Buffer.concat([gunzipSync(packed).subarray(-4000), later]) },
    { name: "rm.log.1.gz", mimeType: "application/gzip", buffer: packed },
  ]);
  await expect(page.locator("h1")).toHaveText("rm.log and 1 more");
  await expect(page.locator(".why")).toContainText("Its queue has not activated it");
  await press(page, "What if…");
  await expect(page.locator(".banners")).toContainText("Give the cluster's own beside it");

  await press(page, "Share");
  const link = page.getByLabel("Link to this moment");
  const named = await link.inputValue();
  await page.getByLabel("Anonymise").check();
  await expect(link).not.toHaveValue(named);
  const address = await link.inputValue();
  await page.goto("about:blank");
  await page.goto(address);
  await expect(page.locator(".stage svg").first()).toContainText("queue1");
  await expect(page.locator("main")).not.toContainText("worker");
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain("log-facts");
});
