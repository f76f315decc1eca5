import { readFileSync } from "node:fs";

import { AxeBuilder } from "@axe-core/playwright";
import { expect, test, type Page } from "@playwright/test";

import { item, open, press, step, stepNumber, stepTo } from "./support/playground";

const slowExit = readFileSync(new URL("../../web/viewer/tests/browser/slow-exit.yaml", import.meta.url), "utf8");

async function pick(page: Page, name: string, text: string) {
  await press(page, "My cluster");
  await page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
}

/** Opens the test scenario. Every animation then waits at its start until `film` moves it. */
async function openSlowExit(page: Page) {
  await page.addInitScript(() => {
    const animate = Reflect.get(Element.prototype, "animate");
    Element.prototype.animate = function (keyframes, timing) {
      const animation = animate.call(this, keyframes, { duration: (timing as EffectTiming).duration, fill: "both" });
      animation.pause();
      return animation;
    };
    // The page skips what it believes to be over, which on a busy machine might be everything.
    const now = Date.now();
    Date.now = () => now;
  });
  await open(page);
  await pick(page, "slow-exit.yaml", slowExit);
  await expect(page.locator("h1")).toHaveText(/slow exit/);
}

/** The height at which an element is drawn, and its opacity, at each 40th of the transition. */
function film(page: Page, selector: string) {
  return page.locator(selector).evaluate(async (element) => {
    while (element.getAnimations().length === 0) await new Promise((next) => setTimeout(next));
    const [animation] = element.getAnimations();
    return Array.from({ length: 41 }, (_, index) => {
      if (animation) animation.currentTime = (Number(animation.effect?.getTiming().duration) * index) / 40;
      const { top, height } = element.getBoundingClientRect();
      return { y: top + height / 2, opacity: Number(getComputedStyle(element).opacity) };
    });
  });
}

async function middleOf(page: Page, key: string) {
  const box = await item(page, key).boundingBox();
  return (box?.y ?? NaN) + (box?.height ?? NaN) / 2;
}

/** Asserts that an element is seen on its way, in one direction, and not only at the ends. */
async function expectTravel(page: Page, selector: string, direction: "down" | "up") {
  const sign = direction === "down" ? 1 : -1;
  const seen = (await film(page, selector)).filter(({ opacity }) => opacity === 1).map(({ y }) => y * sign);
  const [first = NaN, last = NaN] = [seen[0], seen.at(-1)];
  expect(last - first).toBeGreaterThan(20);
  expect(seen).toEqual([...seen].sort((a, b) => a - b));
  expect(seen.filter((y) => y > first + 3 && y < last - 3).length).toBeGreaterThan(1);
  return [first * sign, last * sign] as const;
}

test.describe("motion", () => {
  // Tall enough that the stage does not scroll to its subject.
  test.use({ viewport: { width: 1440, height: 1000 } });
  test.beforeEach(({ page }) => openSlowExit(page));

  test("a container flies from the ResourceManager to its node, and back", async ({ page }) => {
    await stepTo(page, "[data-kind=allocate]");
    const [from, to] = await expectTravel(page, '[data-key="book:J1#1"]', "down");
    expect(Math.abs(from - (await middleOf(page, "rm")))).toBeLessThan(15);
    expect(Math.abs(to - (await middleOf(page, "node:0:books")))).toBeLessThan(2);
    await step(page, -1);
    const [back] = await expectTravel(page, '[data-left="book:J1#1"]', "up");
    expect(Math.abs(back - to)).toBeLessThan(2);
  });

  test("the scan gives its verdicts in order before the reservation lands", async ({ page }) => {
    await stepTo(page, '[data-key^="book:J2"] .dashed');
    const appears = async (selector: string) => (await film(page, selector)).findIndex(({ opacity }) => opacity > 0.5);
    const times = [];
    for (const rank of ["1", "2", "3"]) {
      const turn = await page.locator(`[data-key$=":turn"]:has(text:text-is("${rank}"))`).getAttribute("data-key");
      times.push(await appears(`[data-key^="verdict:"][data-key$=":${turn?.split(":")[1] ?? ""}"]`));
    }
    times.push(await appears('[data-key^="book:J2"]'));
    expect(times).toEqual([...new Set(times)].sort((a, b) => a - b));
  });

  test("a kill order travels to the node, and its confirmation travels back", async ({ page }) => {
    test.slow();
    await stepTo(page, '[data-key^="book:J1"] .spent');
    await stepTo(page, '[data-left^="message:"].is-bad');
    await expectTravel(page, '[data-left^="message:"].is-bad', "down");
    await stepTo(page, '[data-key^="book:J2"] .hollow');
    const confirmation = `[data-left^="message:${String(await stepNumber(page))}:"]`;
    await expectTravel(page, confirmation, "up");
    await step(page, -1);
    await expectTravel(page, confirmation, "down");
  });

  test("nothing moves for a reader who prefers reduced motion", async ({ page }) => {
    await page.emulateMedia({ reducedMotion: "reduce" });
    // The handles may still be on their way from before.
    await page.evaluate(() => document.getAnimations().forEach((animation) => animation.cancel()));
    await stepTo(page, "[data-kind=allocate]");
    expect(await page.evaluate(() => document.getAnimations().length)).toBe(0);
  });

  test("the address holds the files and the moment", async ({ page }) => {
    await stepTo(page, "[data-kind=mark]");
    const number = await stepNumber(page);
    await expect(page).toHaveURL(/#v=1&at=\d+s%2Fmark(%2F\d+)?&files=/);
    await page.reload();
    await expect(page.locator(".caption")).toHaveAttribute("data-step", String(number));
  });
});

test("a first visit is ready to play, and its doors lead to the gallery and the samples", async ({ page }) => {
  test.slow();
  await open(page);
  await expect(page.getByRole("alert")).toHaveCount(0);
  await page.keyboard.press("ArrowRight");
  await expect.poll(() => stepNumber(page)).toBe(1);
  await page.keyboard.press("Space");
  await expect.poll(() => stepNumber(page)).toBeGreaterThan(1);
  await press(page, "Pause");
  await press(page, "My cluster");
  await press(page, "Use the samples");
  await expect(page.locator("h1")).toHaveText(/half-empty cluster/);
  await expect(page.locator(".why")).toContainText("maximum-am-resource-percent");

  await page.getByRole("link", { name: "Tickets" }).click();
  await expect(page.locator(".gallery")).toHaveAttribute("aria-busy", "false");
  await expect(page.locator(".gallery .failure")).toHaveCount(0);
  await page.getByRole("link", { name: "Freed on paper, busy on the node" }).click();
  await expect(page).toHaveURL(/story=yarn-4148/);
  await expect(page.locator("h1")).toHaveText("Freed on paper, busy on the node");
  await press(page, "Compare");
  await expect(page.locator(".stage svg")).toHaveCount(2);
});

test("a link to another variant of what is open starts where the link says", async ({ page }) => {
  await open(page, "#v=1&story=yarn-4148");
  await stepTo(page, ".caption[data-step='12']");
  await expect(page).toHaveURL(/at=/);
  await page.evaluate(() => (location.hash = "#v=1&story=yarn-4148&variant=wait-everywhere"));
  await expect(page.getByLabel("Variant").locator("option:checked")).toContainText("Wait everywhere");
  await expect(page.locator(".caption")).toHaveAttribute("data-step", "0");
});

test("the timeline scrubs, and a term explains itself on focus", async ({ page }) => {
  await open(page, "#v=1&story=allocation");
  await page.locator(".timeline").click({ position: { x: 600, y: 30 } });
  await expect(page.getByRole("slider", { name: "Time" })).not.toHaveAttribute("aria-valuenow", "0");
  await page.locator(".viewer").press("Home");
  await item(page, "node:0:Containers").focus();
  await expect(page.locator(".tooltip")).toBeVisible();
  await expect(page.locator(".tooltip")).toContainText("has charged to this node");
  await page.keyboard.press("Escape");
  await expect(page.locator(".tooltip")).toBeHidden();
});

test("bad input is explained, and what was on screen stays", async ({ page }) => {
  await open(page, "#v=1&story=allocation&at=3s");
  const number = await stepNumber(page);
  await pick(page, "capacity-scheduler.xml", "<configuration>\n<property>\n</configuration>");
  await expect(page.getByRole("alert")).toContainText("capacity-scheduler.xml:3");
  expect(await stepNumber(page)).toBe(number);
  await step(page);

  const links = { "v=9": "newer yarnscope", "v=1&files=AAAA": "damaged", "v=1&story=nope": "nope", "v=1&at=soon": "soon" };
  for (const [fragment, cause] of Object.entries(links)) {
    await page.goto(`./#${fragment}`);
    await expect(page.getByRole("alert").filter({ hasText: cause })).toBeVisible();
    await expect(page.locator(".stage svg")).toBeVisible();
  }
});

test("a moment is saved as SVG, as PNG and as an SVG that plays", async ({ page }) => {
  await open(page, "#v=1&story=allocation&at=2s");
  await press(page, "Share");
  for (const [name, content] of [[/^SVG/, "How YARN shares a cluster"], [/^PNG/, "IHDR"], [/^Animated/, "@keyframes"]] as const) {
    const download = page.waitForEvent("download");
    await page.getByRole("button", { name }).click();
    expect(readFileSync(await (await download).path(), "latin1")).toContain(content);
  }
});

for (const [width, colorScheme] of [[1440, "light"], [1440, "dark"], [360, "light"]] as const) {
  test(`at ${String(width)} px in ${colorScheme}, nothing sticks out and axe finds nothing`, async ({ page }) => {
    test.slow();
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const views = { "story=yarn-2022&at=12s": ".messages .rows svg", "story=yarn-4148&compare=before,after&at=12s": ".outcomes", "view=gallery": ".gallery[aria-busy=false]" };
    for (const [fragment, ready] of Object.entries(views)) {
      await page.goto(`./#v=1&${fragment}`);
      await expect(page.locator(ready)).toBeVisible();
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
      const { violations } = await new AxeBuilder({ page }).analyze();
      expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html ?? ""}`)).toEqual([]);
    }
  });
}
