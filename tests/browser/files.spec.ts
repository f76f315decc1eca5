// What people bring, and what the browser keeps of it.

import { mkdirSync, writeFileSync } from "node:fs";

import { AxeBuilder } from "@axe-core/playwright";
import { expect, test, type Page } from "@playwright/test";

const property = (name: string, value: string) =>
  `<property><name>yarn.scheduler.capacity.root.${name}</name><value>${value}</value></property>\n`;
const queues = (first: string, share: number) =>
  `<configuration><!-- SECRET -->\n${[
    property("queues", `${first},bi`),
    property(`${first}.capacity`, String(share)),
    property("bi.capacity", "40"),
    property("bi.acl_submit_applications", "SECRET"),
    property("bi.ldap.password", "SECRET"),
  ].join("")}</configuration>`;

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const stored = (page: Page) => page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));

test.use({ viewport: { width: 1440, height: 900 }, contextOptions: { reducedMotion: "reduce" } });

test.beforeEach(async ({ page }) => {
  await page.goto("./");
  await expect(page.locator(".stage svg")).toBeVisible();
});

async function pick(page: Page, buffer: Buffer) {
  await press(page, "My cluster");
  await page.locator("input[type=file]").setInputFiles({ name: "capacity-scheduler.xml", mimeType: "text/xml", buffer });
}

test("the browser keeps whole files only when asked", async ({ page }) => {
  await pick(page, Buffer.from(queues("etl", 60)));
  await expect.poll(() => stored(page)).toContain("etl");
  expect(await stored(page)).not.toContain("SECRET");

  await press(page, "Edit");
  await page.getByRole("tab", { name: "Files" }).click();
  await page.getByLabel("Keep whole files").click();
  await expect.poll(() => stored(page)).toContain("SECRET");
  await page.reload();
  await press(page, "Edit");
  await page.getByRole("tab", { name: "Files" }).click();
  await expect(page.getByLabel("Keep whole files")).toBeChecked();
  await page.getByLabel("Keep whole files").click();
  await expect.poll(() => stored(page)).toMatch(/^(?!.*SECRET).*etl/s);
});

test("work that lasts only as long as the tab is said to", async ({ page }) => {
  await page.evaluate(() => {
    let filler = "";
    for (let size = 1 << 23; size >= 1; size /= 2) {
      try {
        localStorage.setItem("filler", filler + "x".repeat(size));
        filler += "x".repeat(size);
      } catch {
        // That much does not fit.
      }
    }
  });
  await pick(page, Buffer.from(queues("etl", 60)));
  await expect(page.getByRole("alert")).toContainText("only until this tab is closed");
});

test("a file is decoded as it declares", async ({ page }) => {
  await pick(page, Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?>${queues("café", 60)}`, "latin1"));
  await expect(page.locator(".stage")).toContainText("café");
  await expect.poll(() => stored(page)).toContain("café");
});

test("a configuration that Hadoop refuses is mended, and then runs", async ({ page }) => {
  await pick(page, Buffer.from(queues("etl", 50)));
  await press(page, "Mend the files here");
  await expect(page.locator(".mend")).toContainText("add up to 90");
  const { violations } = await new AxeBuilder({ page }).include("dialog").analyze();
  expect(violations.map(({ id }) => id)).toEqual([]);

  const text = page.getByLabel("Text of capacity-scheduler.xml");
  await text.fill(queues("etl", 55));
  await press(page, "Run");
  await expect(page.locator(".mend")).toContainText("add up to 95");
  await text.fill(queues("etl", 60));
  await press(page, "Run");
  await expect(page.locator(".stage")).toContainText("etl");
  await expect(page.locator("dialog, [role=alert]:visible")).toHaveCount(0);
});

test("a dropped folder is read, and the rest of it listed", async ({ page, context }, info) => {
  const folder = info.outputPath("conf");
  mkdirSync(folder, { recursive: true });
  const files = { "capacity-scheduler.xml": queues("etl", 60), "capacity-scheduler.xml.bak": queues("old", 1), workers: "h1" };
  for (const [name, text] of Object.entries(files)) writeFileSync(`${folder}/${name}`, text);
  // A script cannot put a folder into a DataTransfer.
  const session = await context.newCDPSession(page);
  const drag = { x: 700, y: 450, data: { items: [], files: [folder], dragOperationsMask: 1 } };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) await session.send("Input.dispatchDragEvent", { type, ...drag });
  await expect(page.locator(".stage")).toContainText("etl");
  await expect(page.locator(".passed-over")).toContainText("capacity-scheduler.xml.bak, workers");
});

test("a search of a configuration still varies the workload after a reload", async ({ page }) => {
  await pick(page, Buffer.from(queues("etl", 60)));
  await expect(page).toHaveURL(/files=/);
  await page.reload();
  await expect(page.locator(".stage")).toContainText("etl");
  await press(page, "Explore");
  await expect(page.getByLabel("Other applications each time")).toBeChecked();
  await press(page, "Search");
  await expect(page.locator(".scope")).toContainText("applications of its own");
});
