// Measures how soon an action shows, and how smoothly a story plays on a processor that is slowed four times.

import { expect, test, type Page } from "@playwright/test";

import { open } from "../support/playground";

const SLOWDOWN = 4;
const PLAY_MS = 20_000;

const quantile = (values: number[], part: number) => [...values].sort((a, b) => a - b)[Math.floor((values.length - 1) * part)] ?? NaN;

test("from an action to its first effect", async ({ page }) => {
  for (const at of ["40s", "280s"]) {
    const times = [];
    await page.goto("about:blank");
    await open(page, `#v=1&story=sandbox&at=${at}`);
    for (const name of ["Add a job to adhoc", "+ node", "Crash n1", "Add a job to batch", "+ node", "Crash n2", "Add a job to adhoc"]) {
      await page.waitForTimeout(2000);
      const time = await page.getByRole("button", { name, exact: true }).evaluate(async (button: HTMLElement) => {
        const number = () => document.querySelector(".caption")?.getAttribute("data-step");
        const [before, start] = [number(), performance.now()];
        button.click();
        while (number() === before) await new Promise(requestAnimationFrame);
        return performance.now() - start;
      });
      times.push(Math.round(time));
    }
    console.log(`In the sandbox at ${at}: median ${String(quantile(times, 0.5))} ms, of ${times.join(", ")}`);
  }
});

const STORIES = ["allocation", "yarn-2022&at=18s", "yarn-4148&at=5s"];

async function playSlowly<T>(page: Page, story: string, measure: () => Promise<T>): Promise<T> {
  await page.goto("about:blank");
  await open(page, `#v=1&story=${story}`);
  const session = await page.context().newCDPSession(page);
  await session.send("Emulation.setCPUThrottlingRate", { rate: SLOWDOWN });
  await page.keyboard.press("Space");
  const result = await measure();
  await session.send("Emulation.setCPUThrottlingRate", { rate: 1 });
  return result;
}

test("frames on the screen, as Chrome's developer tools count them", async ({ page, browser }) => {
  for (const story of STORIES) {
    const trace = await playSlowly(page, story, async () => {
      await browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline.frame"] });
      await page.waitForTimeout(PLAY_MS);
      return browser.stopTracing();
    });
    const { traceEvents } = JSON.parse(trace.toString()) as { traceEvents: { name: string }[] };
    const count = (name: string) => traceEvents.filter((event) => event.name === name).length;
    const [drawn, dropped] = [count("DrawFrame"), count("DroppedFrame")];
    expect(drawn).toBeGreaterThan(0);
    console.log(`${story}: ${((60 * drawn) / (drawn + dropped)).toFixed(1)} a second; ${String(dropped)} dropped, ${String(drawn)} drawn`);
  }
});

// The compositor plays the motion. Asking for every frame makes the slowed thread work it out too.
test("frames of the page's own thread", async ({ page }) => {
  for (const story of STORIES) {
    const gaps = await playSlowly(page, story, () =>
      page.evaluate(async (length) => {
        const gaps = [];
        const start = await new Promise(requestAnimationFrame);
        for (let last = start; last < start + length; ) {
          const moves = document.getAnimations().length > 0;
          const now = await new Promise(requestAnimationFrame);
          if (moves) gaps.push(now - last);
          last = now;
        }
        return gaps;
      }, PLAY_MS),
    );
    const rate = (1000 * gaps.length) / gaps.reduce((sum, gap) => sum + gap);
    console.log(`${story}: ${rate.toFixed(1)} a second while something moves; the longest ${quantile(gaps, 1).toFixed(0)} ms`);
  }
});
