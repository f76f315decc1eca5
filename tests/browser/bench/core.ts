// Replays the benchmark's input logs into the core in Chrome. `cargo xtask bench core` calls it as
// `core WASM REPEATS LOG...`, and reads one line for each log: the milliseconds that its inputs took.

import { readFileSync } from "node:fs";

import { chromium } from "@playwright/test";

/** The exports of tools/bench/src/wasm.rs. */
interface Core {
  prepare(log: number): number;
  restart(): void;
  play(batch: number): void;
}

/** Runs in the page. Each batch counts with its least time, as it does natively. */
async function time({ base64, repeats, log }: { base64: string; repeats: number; log: number }): Promise<number> {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const core = (await WebAssembly.instantiate(bytes)).instance.exports as unknown as Core;
  let least = new Array<number>(core.prepare(log)).fill(Infinity);
  for (let repeat = 0; repeat < repeats; repeat++) {
    core.restart();
    least = least.map((earlier, batch) => {
      const start = performance.now();
      core.play(batch);
      return Math.min(earlier, performance.now() - start);
    });
  }
  return least.reduce((sum, each) => sum + each, 0);
}

const [wasm = "", repeats, ...logs] = process.argv.slice(2);
const base64 = readFileSync(wasm, "base64");
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
try {
  const page = await browser.newPage();
  // An isolated page has a finer clock. The request is answered here, and goes nowhere.
  const headers = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };
  await page.route("**/*", (route) => route.fulfill({ headers, contentType: "text/html", body: "" }));
  await page.goto("http://localhost/");
  for (const log of logs) console.log(await page.evaluate(time, { base64, repeats: Number(repeats), log: Number(log) }));
} finally {
  await browser.close();
}
