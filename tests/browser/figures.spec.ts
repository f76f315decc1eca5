// Figures in prose: they fit, show one idea, take the reader's hand, and name a writer's mistakes.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import AxeBuilder from "@axe-core/playwright";
import type { Locator } from "@playwright/test";

import type { YarnScopeElement } from "../../web/embed/js/element";
import { ASSETS, expect, expectLive, fromManual, heard, inline, shown, test } from "./support/host";
import { DIST } from "./support/paths";

test.use({ contextOptions: { reducedMotion: "reduce" } });

const ESSAY = "docs/how-yarn-decides.html";
const fence = (text: string) => `<pre><code class="language-yarnscope">${text.replaceAll("<", "&lt;")}</code></pre>`;

/** Steps through a whole figure. Gives every height that it had, and whatever scrolled or stuck out. */
async function walk(element: Locator) {
  await element.scrollIntoViewIfNeeded();
  await shown(element);
  return element.evaluate(async (element: YarnScopeElement) => {
    const [heights, faults] = [new Set<number>(), new Set<string>()];
    const settle = async () => {
      for (let turns = 0; turns < 3; turns++) await new Promise((next) => setTimeout(next));
    };
    const go = async (move: () => Promise<void>) => {
      const moved = new Promise<string>((resolve) => element.addEventListener("yarnscope-step", (event) => resolve(event.detail.at), { once: true }));
      await move();
      return moved.finally(settle);
    };
    await new Promise((next) => requestAnimationFrame(() => requestAnimationFrame(next)));
    for (let last = "", at = await go(() => element.seek("0s/start")); at !== last; [last, at] = [at, await go(() => element.step())]) {
      heights.add(element.offsetHeight);
      for (const part of element.shadowRoot!.querySelectorAll("div")) {
        const scrolls = /auto|scroll/.test(getComputedStyle(part).overflow);
        if (scrolls && (part.scrollHeight > part.clientHeight || part.scrollWidth > part.clientWidth)) faults.add(`.${part.className} scrolls`);
      }
      if (element.scrollWidth > element.clientWidth + 4) faults.add("it sticks out");
    }
    return { heights: [...heights], faults: [...faults] };
  });
}

const STEADY = { heights: [expect.any(Number)], faults: [] };

for (const width of [360, 700]) {
  test(`at ${String(width)} px every story and a comparison keep one height, and nothing scrolls inside`, async ({ page, host }) => {
    test.slow();
    await page.setViewportSize({ width, height: 1200 });
    const stories = new Set(readdirSync(join(DIST, "stories")).map((name) => name.replace(/\..*/, "")));
    const tags = [...stories].map((story) => `story="${story}"`);
    tags.push('story="yarn-4148" compare="before,after"', 'story="yarn-1408" variant="before"', 'story="allocation" panels="nodes,why,states"');
    await host(tags.map((tag) => `<yarn-scope ${tag}></yarn-scope>`).join(""));
    for (const [index, element] of (await page.locator("yarn-scope").all()).entries()) expect.soft(await walk(element), tags[index]).toEqual(STEADY);
  });

  test(`at ${String(width)} px so does each figure of the essay`, async ({ page }) => {
    await page.setViewportSize({ width, height: 1200 });
    await page.goto(ESSAY);
    await expect(page.locator("yarn-scope")).toHaveCount(10);
    for (const [index, element] of (await page.locator("yarn-scope").all()).entries()) expect.soft(await walk(element), String(index)).toEqual(STEADY);
  });
}

test("the essay's first figure plays within 250 kB, and the engine comes when a slider moves @sizes", async ({ page }) => {
  const fetched = new Set<string>();
  page.on("request", (request) => fetched.add(new URL(request.url()).pathname));
  await page.goto(ESSAY);
  const first = page.locator("yarn-scope").first();
  await first.getByRole("button", { name: "Play" }).click();
  await expect.poll(async () => (await heard(first, "step")).length).toBeGreaterThan(3);
  const ours = [...fetched].filter((path) => !path.startsWith("/docs/") && path !== "/favicon.ico");
  const size = ours.reduce((sum, path) => sum + gzipSync(readFileSync(join(DIST, path))).length, 0);
  console.log(`the essay's first figure: ${String(size)} bytes gzipped`);
  expect(size).toBeLessThanOrEqual(250_000);
  await first.getByRole("slider", { name: "Each node has" }).press("End");
  await expect(first).toContainText("10 GB");
  await expect.poll(() => fetched).toContain("/yarnscope-engine_bg.wasm");
});

test("the manual's lesson asks for a guess, and then judges what the reader does", async ({ host }) => {
  const element = await host(fence(fromManual("lessons.md", "Controls and lessons")));
  await expect(element.getByRole("slider")).toHaveCount(0);
  await element.getByRole("button", { name: "Five" }).click();
  await expect(element).toContainText("Not quite. A container cannot span two nodes.");
  await expect(element.locator(".checks .failed")).toContainText("No node has 3 GB free");
  await expect(element.locator(".plot i")).toHaveCount(5);
  await element.getByRole("slider", { name: "Each node has" }).press("ArrowRight");
  await expect(element).toContainText("Solved.");
});

test("Learn leads through the lessons, and remembers which are solved", async ({ page }) => {
  await page.goto("./#v=1&view=learn");
  await page.getByRole("link", { name: "Lesson 1" }).click();
  await page.getByRole("button", { name: "Four" }).click();
  await page.getByRole("slider", { name: "Each task needs" }).press("Home");
  await page.getByRole("link", { name: "Next: the ApplicationMaster" }).click();
  await expect(page.locator(".lesson")).toContainText("How many tasks run at once?");
  await expect(page.locator(".lesson").getByRole("slider")).toHaveCount(0);
  await page.getByRole("link", { name: "Learn" }).click();
  await page.reload();
  await expect(page.locator(".gallery .solved")).toHaveText(/Lesson 1 · solved/);
});

test("a figure shows only what is chosen, in the writer's words", async ({ host }) => {
  const element = await host(fence(fromManual("figures.md", "Show one idea")));
  await expect(element.locator(".own-words")).toHaveText("report holds its place on n1.");
  await expect(element.locator("[data-key='node:0']")).toBeVisible();
  await expect(element.locator("[data-key='node:1'], .caption, .timeline, svg .plate")).toHaveCount(0);
  await expect(element.locator(".controls button")).toHaveCount(1);
});

test("a name in the prose takes its job's colour and lights it up, and the page can theme both", async ({ page, host }) => {
  const style = "<style>yarn-scope { --ys-owner-1: rgb(1, 2, 3) } yarn-scope::part(caption) { font-style: italic }</style>";
  const element = await host(`${style}<p><yarn-name>J2</yarn-name></p>${inline('at="10s"')}<yarn-name app="J1" for="b">it</yarn-name>`);
  await expect(page.locator("yarn-name").first()).toHaveCSS("color", "rgb(1, 2, 3)");
  await expect(element.locator("[data-key='app:1']")).toHaveCSS("color", "rgb(1, 2, 3)");
  await expect(element.locator(".caption")).toHaveCSS("font-style", "italic");
  await page.locator("yarn-name").first().hover();
  await expect(element.locator("[data-key='app:0']")).toHaveCSS("filter", "opacity(0.2)");
  await expect(element.locator("[data-key='app:1']")).toHaveCSS("filter", "none");
  await element.evaluate((element) => Object.assign(element, { id: "b" }).setAttribute("theme", "light"));
  await expect(page.locator("yarn-name").last()).toHaveCSS("font-weight", "600");
});

test("it takes the width that it is given, from 320 px, and a height if it is given one", async ({ page, host }) => {
  await page.setViewportSize({ width: 320, height: 3000 });
  const tag = '<yarn-scope story="yarn-4148"></yarn-scope>';
  const places = [`<div style="display: flex">${tag}</div>`, `<figure style="width: fit-content; margin: 0">${tag}</figure>`, `<div style="--yarnscope-height: 400px">${tag}</div>`];
  await host(`<style>body { margin: 0 }</style>${places.join("")}`);
  for (const element of await page.locator("yarn-scope").all()) {
    await shown(element);
    expect((await element.boundingBox())?.width).toBe(320);
  }
  expect((await page.locator("yarn-scope").last().boundingBox())?.height).toBe(400);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
});

test("the answer to `why` is brought into view", async ({ page, host }) => {
  await page.setViewportSize({ width: 360, height: 500 });
  const element = await host(inline('at="10s"'));
  await element.evaluate((element: YarnScopeElement) => element.why("J2"));
  await expect(element.getByText("Why is J2 waiting?")).toBeInViewport();
});

test("a fence's options are YAML, and a misspelt one is named in place", async ({ page, host }) => {
  await host(fence("#| story: 'yarn-4148' # a ticket\n#| id: \"kill\"\n#| at: 12s  # then\n#| panels: [nodes, caption]") + fence("#| stroy: yarn-4148"));
  expect((await shown(page.locator("#kill"))).time_ms).toBe(12_000);
  await expect(page.locator("yarn-scope").last().getByRole("alert")).toContainText('"stroy" is not an option');
});

test("it tries again after a server's error", async ({ page, host }) => {
  const failed = new Set<string>();
  await page.route(`**${ASSETS}yarnscope-viewer*`, (route) => {
    const path = new URL(route.request().url()).pathname;
    return failed.has(path) ? route.continue() : route.fulfill({ status: 503 }).finally(() => failed.add(path));
  });
  await expectLive(await host(inline()));
  expect(failed.size).toBe(2);
});

test("the manual prints, with the text of each figure that has not loaded", async ({ page }) => {
  await page.addInitScript(() => (window.print = () => undefined));
  await page.goto("docs/print.html");
  await page.emulateMedia({ media: "print" });
  await expect(page.locator("yarn-scope").last().locator("pre").or(page.locator("pre[data-upgraded]").last()).first()).toBeVisible();
  await expect(page.locator("yarn-scope > pre").last()).toBeVisible();
  expect((await page.pdf()).length).toBeGreaterThan(200_000);
});

test("axe finds nothing serious in the essay or in a lesson", async ({ page }) => {
  test.slow();
  const faults = async (part: string) => {
    const { violations } = await new AxeBuilder({ page }).include(part).analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    return serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
  };
  await page.goto(ESSAY);
  for (const element of await page.locator("yarn-scope").all()) {
    await element.scrollIntoViewIfNeeded();
    await shown(element);
  }
  expect(await faults("main")).toEqual([]);
  await page.goto("./#v=1&story=lesson-release");
  await page.getByRole("button", { name: "At once" }).click();
  await expect(page.locator(".checks")).toBeVisible();
  expect(await faults("body")).toEqual([]);
});
