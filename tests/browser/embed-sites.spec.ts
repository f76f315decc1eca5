// The manual's recipes, in real builds of each site generator.

import { cpSync, readFileSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";

import type { Page } from "@playwright/test";

import { expect, expectLive, fromManual, heard, inline, run, shown, test, under, writeFiles } from "./support/host";
import { DIST, ROOT } from "./support/paths";

const FENCE = fromManual("embedding.md", "Fenced blocks");
const TAG = `<yarn-scope story="yarn-4148" variant="before"></yarn-scope>`;

/** The HTML that the playground's Embed button gives for an edited story. */
async function embedSnippet(page: Page) {
  await page.goto("./#v=1&story=yarn-4148&at=2s");
  await page.getByRole("button", { name: "+ node" }).click();
  await expect(page.getByRole("button", { name: "Crash n2" })).toBeVisible();
  await page.getByRole("button", { name: "Embed" }).click();
  await expect(page.getByRole("textbox", { name: "Snippet" })).toHaveValue(/text\/yaml/);
  return page.getByRole("textbox", { name: "Snippet" }).inputValue();
}

test("mdBook shows fences and tags, and its keys and themes work with them", async ({ page, serve }, info) => {
  const book = info.outputPath("book");
  writeFiles(book, {
    "book.toml": `[book]\ntitle = "Host"\n`,
    "theme/head.hbs": fromManual("embedding.md", "mdBook"),
    "src/SUMMARY.md": "- [One](deep/one.md)\n- [Two](two.md)\n",
    "src/deep/one.md": `# One\n\n${FENCE}\n${TAG}\n`,
    "src/two.md": `# Two\n\n${await embedSnippet(page)}\n`,
  });
  cpSync(DIST, join(book, "src/yarnscope"), { recursive: true });
  run(book, "mdbook", "build");
  await page.goto(`${await serve(under("/book/", join(book, "book")))}book/deep/one.html`);

  const [fence, tag] = [page.locator("yarn-scope").first(), page.locator("yarn-scope").last()];
  expect((await shown(fence)).time_ms).toBe(5000);
  await expectLive(tag);

  await fence.getByRole("button", { name: /^play/i }).focus();
  await page.keyboard.press("ArrowRight");
  await expect.poll(async () => (await shown(fence)).time_ms).toBeGreaterThan(5000);
  expect(page.url()).toContain("one.html");

  await page.getByRole("button", { name: "Change theme" }).click();
  await page.getByRole("menuitem", { name: "Navy" }).click();
  await expect(fence.locator("#frame")).toHaveClass("dark");

  await page.goto(new URL("../two.html", page.url()).href);
  await expectLive(page.locator("yarn-scope"));
});

test("MkDocs Material keeps them alive through instant navigation", async ({ page, serve }, info) => {
  const site = info.outputPath("site");
  const url = `${await serve(under("/manual/", join(site, "site")))}manual/`;
  const settings = `site_name: Host\nsite_url: ${url}\ntheme: {name: material, font: false, features: [navigation.instant]}\n`;
  writeFiles(site, {
    "mkdocs.yml": settings + fromManual("embedding.md", "MkDocs Material"),
    "docs/index.md": "# Start\n\n[To the fence](fence.md)\n",
    "docs/fence.md": `# Fence\n\n[To the tag](tag.md)\n\n${FENCE}`,
    "docs/tag.md": `# Tag\n\n${TAG}\n\n<div>${inline()}</div>\n`,
  });
  cpSync(DIST, join(site, "docs/yarnscope"), { recursive: true });
  run(site, process.env.MKDOCS_PYTHON ?? "python3", "-m", "mkdocs", "build");

  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.isNavigationRequest() ? "page" : request.url()));
  await page.goto(url, { waitUntil: "networkidle" });
  await page.getByRole("link", { name: "To the fence" }).click();
  await expectLive(page.locator("yarn-scope[scenario]"));
  await page.getByRole("link", { name: "To the tag" }).click();
  await expectLive(page.locator("yarn-scope[story]"));
  await expectLive(page.locator("yarn-scope:not([story])"));
  await page.goBack();
  await expectLive(page.locator("yarn-scope[scenario]"));
  expect(requests.filter((request) => request === "page")).toHaveLength(1);
  // The viewer and the engine, once each.
  expect(requests.filter((request) => request.endsWith(".wasm"))).toHaveLength(2);
});

test("Docusaurus shows tags, on the first page and after navigation", async ({ page, serve }, info) => {
  test.setTimeout(400_000);
  const [site, modules] = [info.outputPath("site"), process.env.DOCUSAURUS_MODULES ?? ""];
  const tags = /```html\n([^`]*?\{`[^]*?)```/.exec(readFileSync(join(ROOT, "docs/src/embedding.md"), "utf8").split("### Docusaurus")[1] ?? "")?.[1];
  const presets = `presets: [["classic", { docs: { routeBasePath: "/" }, blog: false }]]`;
  writeFiles(site, {
    "package.json": "{}",
    "docusaurus.config.js": `module.exports = { title: "Host", url: "http://127.0.0.1", baseUrl: "/", ${presets}, ${fromManual("embedding.md", "Docusaurus")} };`,
    "docs/index.mdx": "# Start\n\n[To the tags](tags.mdx)\n",
    "docs/tags.mdx": `# Tags\n\n${tags ?? ""}`,
  });
  symlinkSync(modules, join(site, "node_modules"));
  // Webpack's cache would lie among the shared modules, and give this site the pages of one built elsewhere.
  process.env.DOCUSAURUS_NO_PERSISTENT_CACHE = "true";
  run(site, join(modules, ".bin/docusaurus"), "build", "--no-minify");
  // As from static/, without having the bundler copy it.
  cpSync(DIST, join(site, "build/yarnscope"), { recursive: true });
  await page.goto(await serve(under("/", join(site, "build"))));
  await page.getByRole("link", { name: "To the tags" }).click();
  for (const visit of [() => Promise.resolve(), () => page.goto(new URL("/tags/index.html", page.url()).href)]) {
    await visit();
    // React may replace the server's elements as it takes over the page.
    await expect(page.locator("html")).toHaveAttribute("data-has-hydrated", "true");
    await expectLive(page.locator("yarn-scope[story]"));
    await expectLive(page.locator("yarn-scope[scenario]"));
  }
});

test("a sandboxed iframe on a page without scripts follows its fragment", async ({ page, host, baseURL }) => {
  const recipe = fromManual("embedding.md", "Iframe");
  const iframe = recipe.replace('src="yarnscope/', `sandbox="allow-scripts" src="${baseURL}`);
  await host(iframe.replace("variant=before", "$&&amp;theme=dark"), { headers: { "Content-Security-Policy": "script-src 'none'" } });
  const element = page.frameLocator("iframe").locator("yarn-scope");
  await expectLive(element);
  await expect(element.locator("#frame")).toHaveClass("dark");
  expect(await element.evaluate(() => document.documentElement.scrollHeight)).toBe(560);
});

test("every example of our own manual comes to life", async ({ page }) => {
  test.slow();
  const source = join(ROOT, "docs/src");
  const pages = readdirSync(source).filter((name) => name.endsWith(".md") && /^```yarnscope$/m.test(readFileSync(join(source, name), "utf8")));
  expect(pages).toContain("embedding.md");
  for (const name of pages) {
    const response = await page.goto(`docs/${name.replace(".md", ".html")}`);
    expect(response?.ok(), `${name} is listed in SUMMARY.md`).toBe(true);
    await expect(page.locator("yarn-scope")).not.toHaveCount(0);
    for (const element of await page.locator("yarn-scope").all()) {
      await element.scrollIntoViewIfNeeded();
      await shown(element);
      expect(await heard(element, "error")).toEqual([]);
    }
  }
});
