// What a page really fetches for its embeds, under the manual's strict policy.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";

import type { Page } from "@playwright/test";

import { ASSETS, expect, expectLive, fromManual, heard, inline, shown, test } from "./support/host";
import { DIST } from "./support/paths";

const POLICY = fromManual("embedding.md", "Hosting").replace("Content-Security-Policy: ", "").trim();
const STRICT = { headers: { "Content-Security-Policy": POLICY } };

function watch(page: Page): Set<string> {
  const names = new Set<string>();
  page.on("request", (request) => {
    const [, name] = request.url().split(ASSETS);
    if (name) names.add(name);
  });
  return names;
}

function weigh(names: Iterable<string>, compress: (bytes: Buffer) => Buffer): number {
  return [...names].reduce((sum, name) => sum + compress(readFileSync(join(DIST, name))).length, 0);
}

test("the loader is at most 5 kB gzipped @sizes", () => {
  console.log(`the loader: ${weigh(["yarnscope.js"], gzipSync)} bytes gzipped`);
  expect(weigh(["yarnscope.js"], gzipSync)).toBeLessThanOrEqual(5_000);
});

test("the two heaviest stories play within 250 kB gzipped @sizes", async ({ page, host }) => {
  const size = (name: string) => weigh([`stories/${name}`], gzipSync);
  const heaviest = readdirSync(join(DIST, "stories")).sort((a, b) => size(b) - size(a)).slice(0, 2);
  const tags = heaviest.map((name) => {
    const [story, variant] = name.split(".").slice(0, -1);
    return `<yarn-scope story="${story}" ${variant ? `variant="${variant}"` : ""} autoplay></yarn-scope>`;
  });
  const fetched = watch(page);
  await host(tags.join(""), STRICT);
  for (const element of await page.locator("yarn-scope").all()) {
    await element.scrollIntoViewIfNeeded();
    await expect.poll(async () => (await heard(element, "step")).length).toBeGreaterThan(1);
    await element.getByRole("group", { name: "YARN scheduling player" }).press("End");
    await expect.poll(() => heard(element, "end")).toHaveLength(1);
  }
  console.log(`${heaviest.join(" and ")}: ${weigh(fetched, gzipSync)} bytes gzipped`);
  expect(weigh(fetched, gzipSync)).toBeLessThanOrEqual(250_000);
});

test("an inline scenario plays within 700 kB in Brotli @sizes", async ({ page, host }) => {
  const fetched = watch(page);
  await expectLive(await host(inline(), STRICT));
  const size = weigh(fetched, brotliCompressSync);
  console.log(`an inline scenario: ${size} bytes in Brotli, ${weigh(fetched, gzipSync)} gzipped`);
  expect(size).toBeLessThanOrEqual(700_000);
});

test("the engine comes with the first question, and the step stays", async ({ page, host }) => {
  const fetched = watch(page);
  const element = await host('<yarn-scope story="yarn-4148" compare="before,after" at="12s"></yarn-scope>', STRICT);
  await expectLive(element);
  const before = await shown(element);
  expect(fetched).not.toContain("yarnscope-engine_bg.wasm");
  const steps = (await heard(element, "step")).length;
  await element.evaluate((element) => (element as HTMLElementTagNameMap["yarn-scope"]).why("B"));
  await expect.poll(() => heard(element, "step")).toHaveLength(steps + 1);
  expect(fetched).toContain("yarnscope-engine_bg.wasm");
  expect(await shown(element)).toEqual({ ...before, at: `${before?.at ?? ""};app=1` });
  await expectLive(element);
});

test("a recorded scenario plays without the engine, until it is edited", async ({ page, host }) => {
  const recorded = readFileSync(join(DIST, "../crates/player/tests/player/snapshots/recording.yaml"), "utf8");
  const fetched = watch(page);
  const element = await host('<yarn-scope src="one.yaml"></yarn-scope>', {
    replace: {
      "/site/guide/one.yaml": ["application/yaml", recorded],
      "/site/guide/edited.yaml": ["application/yaml", recorded.replace("name: J1", "name: edited")],
    },
  });
  await expectLive(element);
  expect(fetched).not.toContain("yarnscope-engine_bg.wasm");
  await element.evaluate((element) => element.setAttribute("src", "edited.yaml"));
  await expectLive(element);
  await element.getByRole("button", { name: "Next key moment" }).click();
  await expect(element).toContainText("edited");
});

test("a story plays where its recording is missing", async ({ host }) => {
  const replace = { [`${ASSETS}stories/yarn-4148.txt`]: ["text/html", "<!doctype html>"] as [string, string] };
  await expectLive(await host('<yarn-scope story="yarn-4148"></yarn-scope>', { replace }));
});
