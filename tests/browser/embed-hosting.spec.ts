// Awkward hosts: the element works in them, or says why it cannot.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import type { Locator } from "@playwright/test";

import { ASSETS, SCENARIO, expect, expectLive, fromManual, heard, inline, shown, test, writeFiles } from "./support/host";
import { DIST } from "./support/paths";

const POLICY = fromManual("embedding.md", "Hosting").replace("Content-Security-Policy: ", "").trim();
const policy = (text: string) => ({ headers: { "Content-Security-Policy": text } });
const WASM = "yarnscope-viewer_bg.wasm";

async function expectExplained(element: Locator, text: string | RegExp) {
  await expect(element.getByRole("alert")).toContainText(text);
  expect((await heard(element, "error")).map((event) => event.detail.message).join()).toMatch(text);
}

test("works under the strict policy that the manual gives, and breaks none of it", async ({ page, host }) => {
  const violations: string[] = [];
  page.on("console", (message) => {
    if (/Content Security Policy/i.test(message.text()) && !message.text().includes("favicon")) violations.push(message.text());
  });
  const element = await host(inline('at="5s"'), policy(POLICY));
  await expectLive(element);
  await expect(element.locator(".viewer")).toHaveCSS("display", "flex");
  expect(violations).toEqual([]);
});

test("works from another origin, with src resolved against the page", async ({ host, baseURL }) => {
  const element = await host(`<yarn-scope src="two.yaml"></yarn-scope>`, {
    script: `${baseURL}yarnscope.js`,
    replace: { "/site/guide/two.yaml": ["application/octet-stream", SCENARIO] },
  });
  await expectLive(element);
  await expect(element).toContainText("J1");
});

test("works when the server does not know the type of .wasm", async ({ host }) => {
  const wasm = readFileSync(join(DIST, WASM));
  await expectLive(await host(inline(), { replace: { [ASSETS + WASM]: ["application/octet-stream", wasm] } }));
});

test("works when the script is named twice", async ({ host }) => {
  await expectLive(await host(`<script type="module" src="${ASSETS}yarnscope.js?again"></script>${inline()}`));
});

test("looks the same under hostile CSS, and leaks none of its own", async ({ page, host }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  const hostile = `<style>
    html { font-size: 40px; direction: rtl; }
    * { color: lime !important; font: italic 31px/3 serif !important; letter-spacing: 5px !important;
        text-transform: uppercase !important; text-align: right !important; white-space: pre !important; }
    div, svg, button, a, p, span, #frame, #stage { display: none !important; border: 9px solid red !important; }
  </style>`;
  const looks = async (style: string) => {
    const place = "<style>yarn-scope { position: fixed; left: 0; top: 0; width: 700px; margin: 0; background: white }</style>";
    const element = await host(style + place + inline('at="5s" theme="light"'));
    await shown(element);
    expect(await page.evaluate(() => document.adoptedStyleSheets.length + document.styleSheets.length)).toBe(style ? 2 : 1);
    return element.screenshot({ animations: "disabled" });
  };
  expect((await looks(hostile)).equals(await looks(""))).toBe(true);
});

test("explains a policy that blocks WebAssembly", async ({ host }) => {
  await expectExplained(await host(inline(), policy("default-src 'self'")), "Add 'wasm-unsafe-eval' to script-src");
});

test("explains a policy that blocks fetching", async ({ host }) => {
  await expectExplained(await host(inline(), policy(POLICY.replace("connect-src 'self'", ""))), "connect-src");
});

test("explains a front page sent in place of the wasm", async ({ host }) => {
  const element = await host(inline(), { replace: { [ASSETS + WASM]: ["text/html", "<!doctype html>"] } });
  await expectExplained(element, `${WASM} is not WebAssembly (application/wasm): its MIME type is text/html`);
});

test("explains a damaged wasm", async ({ host }) => {
  const wasm = readFileSync(join(DIST, WASM));
  wasm.fill(0, wasm.length >> 1);
  await expectExplained(await host(inline(), { replace: { [ASSETS + WASM]: ["application/wasm", wasm] } }), `${WASM} is damaged`);
});

test("explains a script with the wrong type", async ({ host }) => {
  const script = readFileSync(join(DIST, "yarnscope-viewer.js"));
  const element = await host(inline(), { replace: { [`${ASSETS}yarnscope-viewer.js`]: ["text/plain", script] } });
  await expectExplained(element, /yarnscope-viewer\.js .*text\/javascript/);
});

test("explains a missing src, and recovers when it is mended", async ({ host }) => {
  const element = await host(`<yarn-scope src="gone.yaml"></yarn-scope>`, {
    replace: { "/site/guide/two.yaml": ["application/yaml", SCENARIO] },
  });
  await expectExplained(element, "/site/guide/gone.yaml could not be fetched: the server answered 404");
  await element.evaluate((element) => element.setAttribute("src", "two.yaml"));
  await expectLive(element);
  await expect(element.getByRole("alert")).toHaveCount(0);
});

test("explains a src on an origin without CORS", async ({ host, serve }) => {
  const other = await serve((_, response) => response.end(SCENARIO));
  await expectExplained(await host(`<yarn-scope src="${other}two.yaml"></yarn-scope>`), "Access-Control-Allow-Origin");
});

test("explains a src on file:", async ({ page, baseURL }, info) => {
  const html = `<script type="module" src="${baseURL}yarnscope.js"></script><yarn-scope src="two.yaml"></yarn-scope>`;
  writeFiles(info.outputPath(), { "page.html": html, "two.yaml": SCENARIO });
  await page.goto(pathToFileURL(info.outputPath("page.html")).href);
  await expectExplained(page.locator("yarn-scope"), "over HTTP instead of file:");
});

test("the iframe page says so when it is opened as a file", async ({ page }) => {
  await page.goto(pathToFileURL(join(DIST, "embed.html")).href);
  await expect(page.getByText("must be served over HTTP")).toBeVisible();
});

for (const [mistake, tag, explanation] of [
  ["nothing to show", "<yarn-scope></yarn-scope>", /story.*src/],
  ["an unknown story", '<yarn-scope story="yarn-0"></yarn-scope>', "yarn-0"],
  ["an unknown variant", '<yarn-scope story="yarn-4148" variant="befor"></yarn-scope>', "befor"],
  ["one variant to compare", '<yarn-scope story="yarn-4148" compare="before"></yarn-scope>', "two variants"],
  ["an unknown theme", inline('theme="drak"'), "drak"],
  ["an unknown panel", inline('panels="nodes,quueues"'), "quueues"],
  ["a flag with a value", inline('autoplay="yes"'), "yes"],
  ["a speed in words", inline('speed="fast"'), "fast"],
  ["an unknown node", inline('only="n7"'), "n7"],
  ["an unknown note", inline('at="the-kill"'), "the-kill"],
  ["a link from a later release", '<yarn-scope link="#v=99&story=yarn-4148"></yarn-scope>', /newer|later/],
  ["a misspelt key, by line", inline("", "\n  nodes: [{name: n1, memory: 8GB}]\n  aps: []\n"), /2[^]*aps[^]*apps/],
] as const) {
  test(`explains ${mistake}`, async ({ host }) => {
    await expectExplained(await host(tag), explanation);
  });
}
