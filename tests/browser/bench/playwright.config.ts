import { defineConfig } from "@playwright/test";

import tests from "../playwright.config";

export default defineConfig({
  ...tests,
  globalSetup: "../support/serve-dist.ts",
  outputDir: "../../../target/playwright-bench",
  testMatch: "*.bench.ts",
  timeout: 0,
  use: { ...tests.use, viewport: { width: 1440, height: 900 } },
});
