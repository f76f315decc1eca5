// Measures a large run in a tab of the built site: the story `large-day`, or the scenario file that $SCENARIO names.
// CPU time is given beside wall time, since other work on the machine stretches only the latter.

import { existsSync, readFileSync } from "node:fs";

import { expect, test, type CDPSession, type Page } from "@playwright/test";

import { openFiles, pointAt, seek, untilSimulated } from "../support/large";

/** Parts of the run, in an order that rewinds as often as it goes forward. */
const SEEKS = [0.93, 0.08, 0.44, 0.21, 0.67, 0.36, 0.52, 0.4, 0.79];

interface Times {
  wall: number;
  cpu: number;
}

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  dur?: number;
  tdur?: number;
  args?: { name?: string };
}

/** The tab's process, which holds its workers too, is the busiest renderer. */
async function renderer(browser: CDPSession) {
  const { processInfo } = await browser.send("SystemInfo.getProcessInfo");
  return processInfo.filter(({ type }) => type === "renderer").reduce((a, b) => (b.cpuTime > a.cpuTime ? b : a));
}

async function timed(browser: CDPSession, action: () => Promise<unknown>): Promise<Times> {
  const [cpu, wall] = [(await renderer(browser)).cpuTime, performance.now()];
  await action();
  return { wall: performance.now() - wall, cpu: 1000 * ((await renderer(browser)).cpuTime - cpu) };
}

/** The longest task on the page's thread. */
function longestTask(trace: Buffer, pid: number): Times {
  const events = (JSON.parse(trace.toString()) as { traceEvents: TraceEvent[] }).traceEvents;
  const main = events.find((event) => event.pid === pid && event.args?.name === "CrRendererMain");
  const tasks = events.filter((event) => event.pid === pid && event.tid === main?.tid && event.name.endsWith("RunTask"));
  if (tasks.length === 0) throw new Error("the trace has no task of the page's thread");
  const longest = (length: (task: TraceEvent) => number | undefined) =>
    tasks.reduce((most, task) => Math.max(most, length(task) ?? 0), 0) / 1000;
  return { wall: longest((task) => task.dur), cpu: longest((task) => task.tdur) };
}

/** Milliseconds from the next press of the pointer to the frame after the one that has the picture of its moment. */
const timeToPicture = (page: Page) =>
  page.evaluate(async () => {
    const pressed = await new Promise<number>((resolve) => {
      addEventListener("pointerdown", ({ timeStamp }) => { resolve(timeStamp); }, { once: true, capture: true });
    });
    while (!document.querySelector(".lists.previewed")) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return performance.now() - pressed;
  });

function peakMemory(pid: number) {
  const status = `/proc/${String(pid)}/status`;
  const kilobytes = existsSync(status) ? /VmHWM:\s*(\d+)/.exec(readFileSync(status, "utf8"))?.[1] : undefined;
  return kilobytes ? `${String(Math.round(Number(kilobytes) / 1024))} MB` : "measured on Linux only";
}

function report(label: string, value: Times | string) {
  const ms = (time: number) => `${Math.round(time).toLocaleString("en")} ms`.padStart(12);
  console.log(label.padEnd(36) + (typeof value === "string" ? value.padStart(12) : `${ms(value.wall)} wall${ms(value.cpu)} CPU`));
}

test("a large run in a tab", async ({ page, browser }) => {
  const session = await browser.newBrowserCDPSession();
  const traced = async (label: string, action: () => Promise<unknown>) => {
    await browser.startTracing(page, { categories: ["toplevel"] });
    await action();
    report(`Longest task, ${label}`, longestTask(await browser.stopTracing(), (await renderer(session)).id));
  };
  const play = async () => {
    await page.getByRole("button", { name: "Play", exact: true }).click();
    await page.waitForTimeout(8000);
    await page.locator(".viewer").press("Home");
  };

  const run = await timed(session, async () => {
    await traced("opening", async () => {
      const first = await timed(session, async () => {
        await (process.env.SCENARIO ? openFiles(page, process.env.SCENARIO) : page.goto("./#v=1&story=large-day"));
        await page.locator("canvas.heat").waitFor();
      });
      report("First frame", first);
      await expect(page.locator(".legend"), "every node has registered").not.toContainText("down");
    });
    await traced("simulating", () => page.waitForTimeout(8000));
    await untilSimulated(page, 0);
  });
  report("Whole run", run);

  const seeks: Times[] = [];
  const pictures: number[] = [];
  for (const part of SEEKS) {
    const picture = timeToPicture(page);
    seeks.push(await timed(session, () => seek(page, part, 0)));
    pictures.push(Math.round(await picture));
  }
  pictures.sort((a, b) => a - b);
  report("Seek to the picture, median, worst", `${String(pictures[(SEEKS.length - 1) / 2])}, ${String(pictures.at(-1))} ms`);
  const ranked = (rank: number): Times => {
    const pick = (kind: keyof Times) => seeks.map((times) => times[kind]).sort((a, b) => a - b)[rank] ?? NaN;
    return { wall: pick("wall"), cpu: pick("cpu") };
  };
  report("Seek to the step, median", ranked((SEEKS.length - 1) / 2));
  report("Seek to the step, worst", ranked(SEEKS.length - 1));

  await traced("scrubbing", async () => {
    await pointAt(page, 0.1);
    await page.mouse.down();
    for (let part = 0.1; part < 0.42; part += 0.01) await pointAt(page, part);
    await page.mouse.up();
    await page.locator(".viewer:not(.seeking)").waitFor();
  });
  await traced("asking and stepping back", async () => {
    await page.getByRole("option", { name: /RUNNING/ }).first().click();
    await page.getByText("Where does it stand?").waitFor();
    await page.locator(".viewer").press("ArrowLeft");
    await page.locator(".viewer:not(.seeking)").waitFor();
  });
  await traced("playing", play);
  report("Peak memory of the tab's process", peakMemory((await renderer(session)).id));
});
