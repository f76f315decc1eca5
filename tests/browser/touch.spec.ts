// Acting on the picture. Each action is an event in the scenario, so it rewinds, undoes and shares.

import { expect, test, type Locator, type Page } from "@playwright/test";

import { item, open, press, step, stepNumber } from "./support/playground";

type Hand = "pointer" | "touch" | "keyboard";

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const toggle = (page: Page, name: string) => page.getByRole("switch", { name });

async function use(hand: Hand, control: Locator) {
  await { pointer: () => control.click(), touch: () => control.tap(), keyboard: () => control.press("Enter") }[hand]();
}

/** Moves a slider down by a quarter of its range, or else by 25 presses of a key. */
async function lower(hand: Hand, page: Page, name: string) {
  const slider = page.getByRole("slider", { name });
  if (hand === "keyboard") {
    await slider.focus();
    for (let presses = 0; presses < 25; presses++) await page.keyboard.down("ArrowLeft");
    await page.keyboard.up("ArrowLeft");
    return;
  }
  const { x = NaN, y = NaN, width = NaN, height = NaN } = (await slider.boundingBox()) ?? {};
  const start = Number(await slider.inputValue()) / 100;
  const [from, to] = [start, start - 0.25].map((part) => ({ x: x + 12 + (width - 24) * part, y: y + height / 2 })) as [Point, Point];
  if (hand === "pointer") {
    await page.mouse.move(from.x, from.y);
    await page.mouse.down();
    await page.mouse.move(to.x, to.y, { steps: 4 });
    await page.mouse.up();
    return;
  }
  const session = await page.context().newCDPSession(page);
  for (const [type, touchPoints] of [["touchStart", [from]], ["touchMove", [to]], ["touchEnd", []]] as const) {
    await session.send("Input.dispatchTouchEvent", { type, touchPoints: [...touchPoints] });
  }
}

interface Point {
  x: number;
  y: number;
}

interface Action {
  does: (page: Page, hand: Hand) => Promise<void>;
  /** What is on screen once it is done, and not before. */
  shows: (page: Page) => Locator;
}

const fromMenu = (key: string, offer: string) => async (page: Page, hand: Hand) => {
  await use(hand, item(page, key));
  await use(hand, button(page, offer));
};
const headline = (text: RegExp) => (page: Page) => page.locator(".headline").filter({ hasText: text });

const ACTIONS: Record<string, Action> = {
  "add a job": { does: (page, hand) => use(hand, button(page, "Add a job to b")), shows: (page) => item(page, "app:4") },
  "add a node": { does: (page, hand) => use(hand, button(page, "+ node")), shows: (page) => item(page, "node:2") },
  "fail a node": {
    does: (page, hand) => use(hand, button(page, "Crash n2")),
    shows: (page) => item(page, "node:1:status").filter({ hasText: /lost|down/ }),
  },
  "drag a guarantee": {
    does: (page, hand) => lower(hand, page, "Guarantee of a"),
    shows: (page) => page.locator('[data-key$=":promise-label"]').filter({ hasText: /guarantee 1[12]/ }),
  },
  "drag a maximum": {
    does: (page, hand) => lower(hand, page, "Maximum of a"),
    shows: (page) => page.locator('[data-key$=":maximum"]').filter({ hasText: /max 1[12]/ }),
  },
  "kill a container": { does: fromMenu("book:J1#2", "Kill J1#2"), shows: headline(/J1#2 crashes/) },
  "finish a container": { does: fromMenu("book:J1#2", "Finish J1#2"), shows: headline(/J1#2 finishes/) },
  "kill a job": { does: fromMenu("app:1", "Kill J2"), shows: headline(/J2 is killed/) },
  "finish a job": { does: fromMenu("app:1", "Finish J2"), shows: headline(/J2 is done/) },
  "switch preemption": {
    does: (page, hand) => use(hand, toggle(page, "Preemption")),
    shows: (page) => page.getByRole("switch", { name: "Preemption", checked: false }),
  },
  "switch multi-node placement": {
    does: (page, hand) => use(hand, toggle(page, "Multi-node")),
    shows: (page) => page.getByRole("switch", { name: "Multi-node", checked: true }),
  },
};

test.use({ viewport: { width: 1440, height: 900 }, hasTouch: true, contextOptions: { reducedMotion: "reduce" } });

for (const [name, { does, shows }] of Object.entries(ACTIONS)) {
  test(`${name} by pointer, touch and keyboard, then rewind, undo and open the link`, async ({ page }) => {
    await open(page, "#v=1&story=yarn-2022&at=2s");
    const before = await stepNumber(page);
    for (const hand of ["pointer", "touch", "keyboard"] as const) {
      await expect(shows(page)).toHaveCount(0);
      await does(page, hand);
      await expect(shows(page), hand).toBeVisible();
      await expect(page.locator(".controls")).toContainText("0:02");
      if (hand === "keyboard") break;
      await press(page, "Undo");
      await expect(button(page, "Undo")).toBeDisabled();
      await expect.poll(() => stepNumber(page)).toBe(before);
    }
    const after = await stepNumber(page);
    await press(page, "Share");
    const link = await page.getByLabel("Link to this moment").inputValue();
    await page.keyboard.press("Escape");
    while ((await stepNumber(page)) > before) await step(page, -1);
    await expect(shows(page)).toHaveCount(0);

    await page.goto("about:blank");
    await page.goto(link);
    await expect(shows(page)).toBeVisible();
    expect(await stepNumber(page)).toBe(after);
  });
}

test("what Hadoop would refuse says so, and changes nothing", async ({ page }) => {
  await open(page, "#v=1&story=yarn-4148&at=2s");
  await lower("keyboard", page, "Guarantee of default");
  await expect(page.getByRole("alert")).toContainText("100");
  await expect(page.getByRole("slider", { name: "Guarantee of default" })).toHaveValue("100");
  await expect(button(page, "Undo")).toBeDisabled();
});

test("the sandbox plays on through an action, pauses for Share, and runs on past its end", async ({ page }) => {
  await page.emulateMedia({ reducedMotion: "no-preference" });
  await open(page);
  await page.getByRole("link", { name: "Sandbox" }).click();
  await expect(button(page, "Pause")).toBeVisible();
  await press(page, "+ node");
  await expect(item(page, "node:3")).toBeVisible();
  const acted = await stepNumber(page);
  await expect.poll(() => stepNumber(page)).toBeGreaterThan(acted);
  await press(page, "Share");
  await page.keyboard.press("Escape");
  await expect(button(page, "Play")).toBeVisible();
  await page.locator(".viewer").press("End");
  await press(page, "Run 5 min more");
  await expect(page.getByRole("slider", { name: "Time" })).toHaveAttribute("aria-valuemax", /^600/);
});
