// Holds each axis of tools/xtask/src/axes.rs to its bound by counting, which no other work on the machine disturbs. The
// count is of the calls and the turns of loops in the JavaScript API's module. `cargo xtask test growth` prepares both.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { expect, test } from "@playwright/test";

import { DIST } from "./support/paths";

const AXES = process.env.AXES;
const MOST_TIMES = 15;
/** These miss that bound, for the reasons in docs/src/performance.md. They are kept from getting worse. */
const MISSED: Partial<Record<string, number>> = { "busy-queues": 24, "created-queues": 33 };

interface Api {
  initSync(options: { module: Buffer }): void;
  load(source: { scenario: string }): { run(): { apps: { name: string }[] }; why(app: string): unknown; free(): void };
}

let work = 0;

async function countingApi(folder: string): Promise<Api> {
  const api = (await import(pathToFileURL(join(DIST, "yarnscope-api.js")).href)) as Api;
  WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
    construct(Instance, [module, imports]: [WebAssembly.Module, WebAssembly.Imports]) {
      for (const functions of Object.values(imports)) functions.log_execution = () => void work++;
      return new Instance(module, imports);
    },
  });
  api.initSync({ module: readFileSync(join(folder, "counting.wasm")) });
  return api;
}

const names = AXES ? readdirSync(AXES).flatMap((file) => /^(.+)\.small\.json$/.exec(file)?.[1] ?? []) : [];
for (const name of names) {
  const most = MISSED[name] ?? MOST_TIMES;
  test(`ten times the input is at most ${most} times the work: ${name} @growth`, async () => {
    test.slow();
    const api = await countingApi(AXES ?? "");
    const [small = 0, large = 0] = ["small", "large"].map((size) => {
      work = 0;
      const simulation = api.load({ scenario: readFileSync(join(AXES ?? "", `${name}.${size}.json`), "utf8") });
      simulation.why(simulation.run().apps.at(-1)?.name ?? "");
      simulation.free();
      return work;
    });
    console.log(`${name}: ${(large / small).toFixed(1)} times, to ${(large / 1e6).toFixed(0)} million`);
    expect(large).toBeGreaterThan(small);
    expect(large).toBeLessThanOrEqual(most * small);
  });
}
