// The npm package as its users get it: packed, then installed outside the checkout.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { files } from "../../web/embed/js/server";
import { expect, expectLive, fromManual, run, test, writeFiles } from "./support/host";
import { ROOT } from "./support/paths";

test.describe.configure({ mode: "default" });

let project: string;

test.beforeAll(() => {
  project = mkdtempSync(join(tmpdir(), "yarnscope-package-"));
  writeFiles(project, { "package.json": '{"type": "module"}' });
  // dist/ is built already.
  const tarball = run(project, "npm", "pack", ROOT, "--ignore-scripts", "--silent").trim();
  run(project, "npm", "install", "--offline", `./${tarball}`);
});

test.afterAll(() => rmSync(project, { recursive: true }));

test("the manual's example prints in Node what its comments say", () => {
  const example = fromManual("javascript-api.md", "JavaScript API");
  writeFiles(project, { "example.js": example });
  const promised = [...example.matchAll(/; \/\/ (.*)/g)].map((match) => match[1]);
  const printed = run(project, "node", "example.js").split("\n");
  expect(printed.slice(0, 2)).toEqual(promised);
  expect(printed.length).toBeGreaterThan(10);
});

test("its types accept right use and refuse wrong use", () => {
  writeFiles(project, {
    "typed.ts": `
      import { load, type State } from "yarnscope";
      const simulation = await load({ story: "yarn-4148", set: { a: "1" }, until: 60 });
      const state: State = simulation.run();
      const used: number | undefined = state.apps[0]?.used["memory-mb"];
      const reason: string | undefined = simulation.why("J1").waiting?.reason;
      document.querySelector("yarn-scope")?.addEventListener("yarnscope-step", (event) => event.detail.time_ms.toFixed());
      // @ts-expect-error
      await load({ stroy: "yarn-4148" });
      // @ts-expect-error
      simulation.events()[0]?.time_ms.toUpperCase();
      // @ts-expect-error
      state.apps[0]?.nmae;`,
  });
  const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
  expect(run(project, "node", tsc, "--noEmit", "--strict", "--module", "nodenext", "typed.ts")).toBe("");
});

test("its element shows a story", async ({ page, serve }) => {
  const html = fromManual("embedding.md", "Embedding").replace("yarnscope/", "node_modules/yarnscope/dist/");
  writeFiles(project, { "index.html": html });
  await page.goto(await serve(files(project)));
  await expectLive(page.locator("yarn-scope"));
});

test("its command serves the playground and the manual", async ({ page }) => {
  const server = spawn(join(project, "node_modules/.bin/yarnscope-playground"), ["--port", "0"]);
  try {
    const [url, manual] = String(await once(server.stdout, "data")).match(/http:\/\/127\.0\.0\.1\S+/g) ?? [];
    await page.goto(url!);
    await expect(page.getByRole("button", { name: /^play/i }).first()).toBeVisible();
    expect((await page.goto(manual!))?.ok()).toBe(true);
  } finally {
    server.kill();
  }
});
