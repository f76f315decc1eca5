import { readFileSync } from "node:fs";

import { AxeBuilder } from "@axe-core/playwright";
import { expect, test, type Page } from "@playwright/test";

import { countWorkers } from "./support/workers";

const race = (page: Page) => page.locator('.findings [data-cause="freed-before-exit"]');

async function search(page: Page) {
  await page.goto("./#v=1&story=yarn-4148&variant=before");
  await page.getByRole("button", { name: "Explore", exact: true }).click();
  await page.getByLabel("How many seeds").selectOption({ label: "50 seeds" });
  await page.getByRole("button", { name: "Search" }).click();
  await expect(page.locator('.explore [role=status][aria-busy="false"]')).toContainText("of 50 runs", { timeout: 60_000 });
}

test("a search leads to the violating step of a shrunk scenario", async ({ page }) => {
  await search(page);
  await expect(race(page).locator(".chain li").last()).toContainText("n1");
  // Contrast is judged once the Search button has its colour back.
  await expect.poll(() => page.evaluate(() => document.querySelector("dialog")?.getAnimations({ subtree: true }).length)).toBe(0);
  const { violations } = await new AxeBuilder({ page }).include("dialog").analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);

  const download = page.waitForEvent("download");
  await race(page).getByRole("link", { name: "Save the scenario" }).click();
  expect(readFileSync(await (await download).path(), "utf8")).toContain("cause: freed-before-exit");

  await race(page).getByRole("link", { name: "Show the violation" }).click();
  await expect(page.locator("h1")).toHaveText("node-overcommitted: freed-before-exit");
  await expect(page.locator(".caption")).toContainText("How it came to this");
});

test("without workers the search finds the same", async ({ page, context }) => {
  await search(page);
  const barred = await context.newPage();
  await barred.addInitScript(() => Reflect.deleteProperty(window, "Worker"));
  await search(barred);
  expect(await barred.locator(".findings").innerText()).toBe(await page.locator(".findings").innerText());
});

test("cancelling ends the workers", async ({ page }) => {
  await page.goto("./#v=1&story=yarn-2022");
  await page.getByRole("button", { name: "Explore", exact: true }).click();
  await page.getByLabel("How many seeds").selectOption({ label: "5000 seeds" });
  await page.getByRole("button", { name: "Search" }).click();
  await expect(page.locator(".explore [role=status]")).toBeVisible();
  await expect.poll(() => countWorkers(page, "explorer")).toBeGreaterThan(0);
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect.poll(() => countWorkers(page, "explorer")).toBe(0);
});

test("a finding of a cancelled search can be opened, and names its scenario", async ({ page }) => {
  await page.goto("./#v=1&story=yarn-4148&variant=before");
  await page.getByRole("button", { name: "Explore", exact: true }).click();
  await page.getByLabel("How many seeds").selectOption({ label: "5000 seeds" });
  await page.getByRole("button", { name: "Search" }).click();
  await expect(race(page)).toBeVisible();
  await page.getByRole("button", { name: "Cancel" }).click();
  await race(page).getByRole("button", { name: "Shrink it" }).click();
  await race(page).getByRole("link", { name: "Show the violation" }).click({ timeout: 60_000 });
  await expect(page.locator("h1")).toHaveText("node-overcommitted: freed-before-exit");
  await page.getByRole("button", { name: "Explore", exact: true }).click();
  await expect(page.locator(".scope")).toContainText("of an earlier search: Freed on paper");
});

test("a search of a large scenario is estimated before it starts", async ({ page }) => {
  await page.goto("./#v=1&story=large-day");
  await expect(page.locator(".caption")).toBeVisible({ timeout: 60_000 });
  await page.getByRole("button", { name: "Explore", exact: true }).click();
  await expect(page.locator(".estimate")).toContainText(/200 seeds may take \d+ h/);
});

test("all variants are compared in one table, over seeds or a swept value", async ({ page }) => {
  await page.goto("./#v=1&story=yarn-4148&variant=before");
  await page.getByRole("button", { name: "Explore", exact: true }).click();
  await page.getByRole("button", { name: "Compare variants" }).click();
  const compare = page.getByRole("dialog").getByRole("button", { name: "Compare", exact: true });
  const rows = page.locator('.verdict[aria-busy="false"] tbody tr');
  await page.getByLabel("How many seeds").selectOption({ label: "50 seeds" });
  await compare.click();
  await expect(rows).toHaveText(
    [/Checked against Hadoop 2.7.7.*node-overcommitted 50/, /none/, /A model of a proposal.*node-overcommitted 50/, /none/],
    { timeout: 60_000 },
  );

  await page.getByLabel("How many seeds").selectOption({ label: "As written" });
  await page.getByLabel("Sweep a value").fill("apps.A.tasks.exit-dely=0s,6s");
  await compare.click();
  await expect(page.getByRole("dialog")).toContainText("did you mean");
  await page.getByLabel("Sweep a value").fill("apps.A.tasks.exit-delay=0s,6s");
  await compare.click();
  await expect(rows).toHaveCount(8);
  await expect(rows.nth(3)).toContainText("12.0 s (B)");
});
