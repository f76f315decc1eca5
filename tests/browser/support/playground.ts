import { expect, type Page } from "@playwright/test";

export const item = (page: Page, key: string) => page.locator(`.stage [data-key="${key}"]`);
export const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
export const stepNumber = async (page: Page) => Number(await page.locator(".caption").getAttribute("data-step"));

export async function open(page: Page, fragment = "") {
  await page.goto(`./${fragment}`);
  await expect(page.locator(".stage svg").first()).toBeVisible();
}

export async function step(page: Page, by: 1 | -1 = 1) {
  const next = (await stepNumber(page)) + by;
  await page.locator(".viewer").press(by === 1 ? "ArrowRight" : "ArrowLeft");
  await expect(page.locator(".caption")).toHaveAttribute("data-step", String(next));
}

/** Steps on until the page holds `selector`. It loops in the page, which is far quicker than key by key from here. */
export function stepTo(page: Page, selector: string) {
  return page.locator(".viewer").evaluate(async (viewer, selector) => {
    const number = () => viewer.querySelector(".caption")?.getAttribute("data-step");
    while (!viewer.querySelector(selector)) {
      const before = number();
      viewer.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
      // Yew may give up the thread for a turn at each level of components.
      for (let turns = 0; turns < 12; turns += Number(number() !== before)) await new Promise((next) => setTimeout(next));
    }
  }, selector);
}
