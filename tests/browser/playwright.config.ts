import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { defineConfig } from "@playwright/test";

const onPath = (name: string) => (process.env.PATH ?? "").split(delimiter).map((directory) => join(directory, name));

export default defineConfig({
  globalSetup: "./support/serve-dist.ts",
  outputDir: "../../target/playwright",
  forbidOnly: Boolean(process.env.CI),
  fullyParallel: true,
  reporter: "list",
  timeout: 90_000,
  expect: { timeout: 20_000 },
  use: {
    baseURL: process.env.YARNSCOPE_URL,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath:
        process.env.CHROMIUM ?? ["chromium", "chromium-browser", "google-chrome"].flatMap(onPath).find(existsSync),
      args: ["--disable-background-networking", "--disable-component-update", "--disable-gpu", "--disable-quic"],
    },
  },
});
