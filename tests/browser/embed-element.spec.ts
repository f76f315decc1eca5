// What <yarn-scope> promises a page: attributes, methods, events and good manners.

import AxeBuilder from "@axe-core/playwright";
import type { Locator } from "@playwright/test";

import type { YarnScopeElement } from "../../web/embed/js/element";
import { SCENARIO, expect, expectLive, heard, inline, shown, test } from "./support/host";

const SPACER = `<div style="height: 4000px"></div>`;

const call = (element: Locator, method: "play" | "pause" | "step" | "back" | "seek" | "why", argument = "") =>
  element.evaluate((element: YarnScopeElement, [method, argument]) => element[method](argument), [method, argument] as const);
const time = async (element: Locator) => (await shown(element)).time_ms;
const count = async (element: Locator, type: string) => (await heard(element, type)).length;

test("ten elements fetch the viewer once, when the first nears the screen", async ({ page, host }) => {
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(request.url().replace(/.*\//, "")));
  await host(SPACER + Array.from({ length: 10 }, (_, index) => inline(`at="${index + 1}s"`)).join(""));
  await page.waitForLoadState("networkidle");
  expect(fetched).toEqual(["page.html", "yarnscope.js"]);

  for (const [index, element] of (await page.locator("yarn-scope").all()).entries()) {
    await element.scrollIntoViewIfNeeded();
    expect(await time(element)).toBe((index + 1) * 1000);
  }
  // These are the files that `cargo xtask test sizes` weighs.
  expect(fetched.slice(1).sort()).toEqual([
    "yarnscope-engine.js",
    "yarnscope-engine_bg.wasm",
    "yarnscope-viewer.js",
    "yarnscope-viewer_bg.wasm",
    "yarnscope.js",
  ]);
});

test("methods drive it, even before it has been seen", async ({ host }) => {
  const element = await host(SPACER + inline());
  await call(element, "seek", "10s");
  await expect.poll(() => time(element)).toBe(10_000);
  await call(element, "why", "J2");
  await expect(element).toContainText("maximum-am-resource-percent");
  await call(element, "step");
  await expect.poll(() => time(element)).toBeGreaterThan(30_000);
  await call(element, "back");
  await expect.poll(() => time(element)).toBeLessThanOrEqual(10_000);
  expect(await count(element, "ready")).toBe(1);
});

test("a listener may call a method", async ({ host }) => {
  const element = await host(SPACER + inline());
  await element.evaluate((element: YarnScopeElement) => {
    element.addEventListener("yarnscope-ready", () => void element.seek(12));
    element.scrollIntoView();
  });
  await expect.poll(() => time(element)).toBe(12_000);
});

test("a method of an element that cannot be shown is rejected", async ({ host }) => {
  await expect(call(await host(`<yarn-scope src="gone.yaml"></yarn-scope>`), "play")).rejects.toThrow("404");
});

test("changed attributes and changed inline text apply", async ({ host }) => {
  const element = await host(inline('at="5s"'));
  expect(await time(element)).toBe(5000);
  await element.evaluate((element) => element.setAttribute("at", "20s"));
  await expect.poll(() => time(element)).toBe(20_000);
  await element.evaluate((element, text) => (element.firstChild!.textContent = text), SCENARIO.replace("J1", "Renamed"));
  await expect(element.locator("#stage")).toContainText("Renamed");
});

test("autoplay keeps between from and to, and loop starts again", async ({ host }) => {
  const element = await host(inline('from="1s" to="2s" autoplay loop'));
  const times = async () => (await heard(element, "step")).map((event) => event.detail.time_ms);
  await expect.poll(async () => (await times()).join(), { timeout: 60_000 }).toContain("2000,1000");
  expect(new Set(await times())).toEqual(new Set([1000, 2000]));
});

test("playing tells of its start, its pause and its end", async ({ host }) => {
  const element = await host(inline('at="1s" to="2s"'));
  await shown(element);
  await call(element, "play");
  await call(element, "pause");
  await expect.poll(() => count(element, "pause")).toBe(1);
  await call(element, "play");
  await expect.poll(() => count(element, "end")).toBe(1);
  expect(await count(element, "play")).toBe(2);
});

test("it does not play off screen", async ({ page, host }) => {
  await page.clock.install();
  const element = await host(inline("autoplay loop") + SPACER);
  await expect.poll(() => count(element, "step")).toBeGreaterThan(1);
  await page.evaluate(() => scrollTo(0, 4000));
  await expect(element).not.toBeInViewport();
  await page.clock.runFor(5000);
  const steps = await count(element, "step");
  await page.clock.runFor(20_000);
  expect(await count(element, "step")).toBe(steps);
  await element.scrollIntoViewIfNeeded();
  await expect.poll(() => count(element, "step")).toBeGreaterThan(steps);
});

test("it takes keys only when focused, and then keeps them from the page", async ({ page, host }) => {
  const element = await host(`${inline()}<script>onkeydown = (event) => { document.title += " " + event.key }</script>`);
  await shown(element);
  await page.keyboard.press("ArrowRight");
  await element.getByRole("button", { name: /^play/i }).focus();
  expect(await count(element, "step")).toBe(1);
  await page.keyboard.press("ArrowRight");
  await expect.poll(() => count(element, "step")).toBe(2);
  await expect(page).toHaveTitle("Host ArrowRight");
});

test("its theme follows the page's, unless it is given one", async ({ page, host }) => {
  await host(inline() + inline('theme="light"'));
  await expect(page.locator("#frame")).toHaveClass(["light", "light"]);
  await page.addStyleTag({ content: "body { background: black; color: oklch(0.9 0.02 250) }" });
  await expect(page.locator("#frame")).toHaveClass(["dark", "light"]);
});

test("its link opens the same scenario and moment in the playground", async ({ page, host }) => {
  const element = await host(inline('at="10s"'));
  await expectLive(element);
  const { caption } = await shown(element);
  const opened = page.waitForEvent("popup");
  await element.getByRole("link", { name: "Open in the playground" }).click();
  await expect((await opened).locator("body")).toContainText("Two jobs");
  await expect((await opened).locator("body")).toContainText(caption);
});

test("a hundred mounts and removals leave nothing behind", async ({ page, host }) => {
  test.slow();
  await page.addInitScript(() => {
    const instantiate = WebAssembly.instantiate;
    WebAssembly.instantiate = (async (module: WebAssembly.Module, imports: WebAssembly.Imports) => {
      const instance = await instantiate(module, imports);
      Object.assign(window, { memory: instance.exports.memory });
      return instance;
    }) as typeof instantiate;
  });
  await host("");
  const session = await page.context().newCDPSession(page);
  const footprintAfter = async (mounts: number) => {
    const wasm = await page.evaluate(async (mounts) => {
      for (let mount = 0; mount < mounts; mount++) {
        const element = document.createElement("yarn-scope");
        for (const [name, value] of Object.entries({ story: "yarn-4148", at: "5s", autoplay: "" })) element.setAttribute(name, value);
        document.body.append(element);
        await new Promise((resolve) => element.addEventListener("yarnscope-step", resolve));
        element.remove();
      }
      await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
      return (window as unknown as { memory: WebAssembly.Memory }).memory.buffer.byteLength;
    }, mounts);
    await session.send("HeapProfiler.collectGarbage");
    const { nodes, jsEventListeners } = await session.send("Memory.getDOMCounters");
    return { wasm, nodes, jsEventListeners };
  };
  const before = await footprintAfter(10);
  const after = await footprintAfter(100);
  // The wasm's size is a high-water mark, which can rise once without a leak. A leak raises it again.
  if (after.wasm !== before.wasm) expect((await footprintAfter(100)).wasm).toBe(after.wasm);
  expect(after.nodes).toBeLessThanOrEqual(before.nodes);
  expect(after.jsEventListeners).toBeLessThanOrEqual(before.jsEventListeners);
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing serious, ${colorScheme}`, async ({ page, host }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width: 720, height: 2000 });
    const element = await host(`<style>html { color-scheme: light dark; background: Canvas }</style>${inline('at="10s"')}
      <yarn-scope story="yarn-2022" compare="before,after" at="20s"></yarn-scope><yarn-scope src="gone.yaml"></yarn-scope>`);
    await shown(element);
    await shown(page.locator("yarn-scope[compare]"));
    const { violations } = await new AxeBuilder({ page }).analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`))).toEqual([]);
  });
}
