// The playground's Embed button: each snippet, pasted into another site, shows the same moment.

import type { Page } from "@playwright/test";

import { SCENARIO, expect, inline, shown, test } from "./support/host";

const MARKUP = `</script><script>top.pwned=1</script><img src=x onerror="top.pwned=1"> '&amp;`;
const HOSTILE = `title: ${JSON.stringify(MARKUP)}
nodes: [{name: '<b>n"1', memory: 8GB}]
apps: [{name: '<i>J"1', tasks: [{count: 2, memory: 2GB, duration: 30s}]}]
notes: [{id: 'a"><u>', at: 10s, text: ${JSON.stringify(`[here](javascript:top.pwned=1) ${MARKUP}`)}}]
`;

const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");

async function snippet(page: Page, kind: string) {
  await page.getByRole("button", { name: kind, exact: true }).click();
  const text = page.getByRole("textbox", { name: "Snippet" });
  await expect(text).not.toBeEmpty();
  return text.inputValue();
}

for (const [name, tag] of [
  ["a story", '<yarn-scope story="yarn-4148" variant="after" at="12s"></yarn-scope>'],
  ["a comparison", '<yarn-scope story="yarn-2022" compare="before,after" at="20s"></yarn-scope>'],
  ["a scenario", inline('at="10s"', SCENARIO)],
  ["markup, which stays text", `<yarn-scope at="${escaped('a"><u>')}" scenario="${escaped(HOSTILE)}"></yarn-scope>`],
] as const) {
  test(`snippets carry ${name}`, async ({ page, host, baseURL }) => {
    const expectInert = async () => {
      expect(await page.evaluate(() => "pwned" in window)).toBe(false);
      await expect(page.locator("img[src=x], u, a[href^=javascript]")).toHaveCount(0);
    };
    const original = await host(tag);
    const moment = await shown(original);
    if (tag.includes("pwned")) await expect(original.locator("#stage")).toContainText(MARKUP);
    await expectInert();

    const link = await original.getByRole("link", { name: "Open in the playground" }).getAttribute("href");
    await page.goto(`./${new URL(link!).hash}`);
    await page.getByRole("button", { name: "Embed" }).click();
    const [html, markdown, iframe] = [await snippet(page, "HTML"), await snippet(page, "Markdown"), await snippet(page, "iframe")];
    await expectInert();

    expect(await shown(await host(html, { script: `${baseURL}yarnscope.js` }))).toEqual(moment);
    await expectInert();
    const fenced = /^```yarnscope\n([^`]*)```$/.exec(markdown)?.[1] ?? "";
    expect(await shown(await host(`<pre><code class="language-yarnscope">${escaped(fenced)}</code></pre>`))).toEqual(moment);
    await host(iframe);
    expect(await shown(page.frameLocator("iframe").locator("yarn-scope"))).toEqual(moment);
  });
}
