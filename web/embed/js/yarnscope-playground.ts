#!/usr/bin/env node
// The package's command: serves the playground and the manual on loopback.

import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

import { files, listen } from "./server.js";

const USAGE = "Usage: yarnscope-playground [--port N]\n\nServes the playground on 127.0.0.1. Port 0 takes any free port.";

try {
  const { values } = parseArgs({
    options: { port: { type: "string", default: "8080" }, help: { type: "boolean", short: "h" } },
  });
  if (values.help) {
    console.log(USAGE);
  } else {
    if (!/^\d+$/.test(values.port)) throw new Error(`--port takes a number, not "${values.port}"`);
    const server = await listen(files(fileURLToPath(new URL(".", import.meta.url))), Number(values.port));
    console.log(`The playground is at ${server.url} and the manual at ${server.url}docs/`);
  }
} catch (error) {
  console.error(`error: ${(error as Error).message}\n\n${USAGE}`);
  process.exitCode = 2;
}
